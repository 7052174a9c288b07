# METADATA
# description: Whether a grant covers a target. The service has already parsed and normalized each one.
package mcp.pack.targets

# METADATA
# scope: document
# description: >-
#   Why the grant does not cover the target; undefined if it does. The text reaches the model, so it names
#   the argument and nothing from the settings.
gap(grant, target) := _file_gap(grant, target) if target.type == "file"

gap(grant, target) := _url_gap(grant, target) if target.type == "url"

gap(grant, target) := _sql_gap(grant, target) if target.type == "sql"

gap(_, target) := _no("no_grant", "does not cover the target", target) if not _known_type(target)

_known_type(target) if target.type in {"file", "url", "sql", "tenant"}

_file_gap(grant, target) := _no("no_grant", "does not cover the path", target) if not _folder_granted(grant, target)

_url_gap(grant, target) := _no("destination_denied", "does not cover the destination", target) if {
	not _host_granted(grant, target)
} else := _no("destination_denied", "allows no user name or password", target) if {
	target.credentials
}

_sql_gap(grant, target) := _no("statement_denied", "does not allow this kind of statement", target) if {
	not _access_fits(target)
} else := _no("statement_denied", concat(" ", ["does not allow the function", unlisted[0]]), target) if {
	unlisted := [name | some name in target.unlisted_functions; not name in object.get(grant, "functions", [])]
	count(unlisted) > 0
} else := _no("no_grant", "does not cover every table", target) if {
	not _tables_granted(grant, target)
}

_no(code, text, target) := {"code": code, "text": concat(" in ", [text, object.get(target, "from", "the call")])}

_folder_granted(grant, target) if {
	inside := concat("", [target.path, "/"])
	some folder in grant.paths
	startswith(inside, concat("", [trim_suffix(_for_tenant(folder), "/"), "/"]))
}

_host_granted(grant, target) if {
	authority := concat(":", [target.host, format_int(target.port, 10)])
	some entry in grant.hosts
	[scheme, listed] := _scheme_and_host(lower(entry))
	scheme == target.scheme
	_host_matches(_with_port(listed, scheme), authority, target.address)
}

_for_tenant(folder) := folder if {
	not contains(folder, "{tenant}")
} else := replace(folder, "{tenant}", input.subject.tenant) if {
	input.subject.tenant != ""
	not contains(input.subject.tenant, "/")
}

_scheme_and_host(entry) := split(entry, "://") if {
	contains(entry, "://")
} else := ["https", entry]

_with_port(host, scheme) := host if {
	contains(host, ":")
	not endswith(host, "]")
} else := concat("", [host, ":443"]) if {
	scheme in {"https", "wss"}
} else := concat("", [host, ":80"])

_host_matches(listed, authority, _) if listed == authority

_host_matches(listed, authority, address) if {
	startswith(listed, "*")
	address in {"name", "public"}
	endswith(authority, trim_prefix(listed, "*"))
}

_access_fits(target) if target.access == "read"

_access_fits(target) if {
	target.access == "write"
	input.action.kind in {"write", "destructive"}
}

_tables_granted(grant, target) if {
	every table in target.tables {
		_table_granted(grant, table)
	}
}

_table_granted(grant, table) if table in grant.tables

_table_granted(grant, table) if {
	some entry in grant.tables
	endswith(entry, ".*")
	startswith(table, trim_suffix(entry, "*"))
}
