# URLs, by a grant's `hosts`.
package mcp.pack.targets

_url_gap(grant, target) := _no("destination_denied", "does not cover the destination", target) if {
	not _host_granted(grant, target)
} else := _no("destination_denied", "allows no user name or password", target) if {
	target.credentials
}

_host_granted(grant, target) if {
	authority := concat(":", [target.host, format_int(target.port, 10)])
	some entry in grant.hosts
	[scheme, listed] := _scheme_and_host(lower(entry))
	scheme == target.scheme
	_host_matches(_with_port(listed, scheme), authority, target.address)
}

_host_granted(grant, target) if {
	_any_command(grant, target)
	not grant.hosts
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
