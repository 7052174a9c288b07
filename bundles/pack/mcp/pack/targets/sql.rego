# SQL statements, by a grant's `tables` and `functions`.
package mcp.pack.targets

_sql_gap(grant, target) := _no("statement_denied", "does not allow this kind of statement", target) if {
	not _access_fits(target)
} else := _no("statement_denied", concat(" ", ["does not allow the function", unlisted[0]]), target) if {
	unlisted := [name | some name in target.unlisted_functions; not name in object.get(grant, "functions", [])]
	count(unlisted) > 0
} else := _no("no_grant", "does not cover every table", target) if {
	not _tables_granted(grant, target)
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

# MySQL finds this schema's views in any letter case, and the service gives their names in lower case.
_table_granted(grant, table) if {
	startswith(table, "information_schema.")
	some entry in grant.tables
	lower(entry) in {table, "information_schema.*"}
}

_table_granted(grant, table) if {
	some entry in grant.tables
	endswith(entry, ".*")
	startswith(table, trim_suffix(entry, "*"))
}
