package mcp.authz_test # regal ignore:directory-package-mismatch

import data.mcp.authz

reads(role, resource) if {
	authz.allow with input as {"tool": "read_file", "user": {"role": role}, "resource": resource}
}

queries(role, clock) if {
	now := time.parse_rfc3339_ns(concat("", ["2030-01-15T", clock, "Z"]))

	authz.allow with input as {"tool": "query_database", "user": {"role": role}} with time.now_ns as now
}

test_readers_read_ordinary_files if {
	reads("analyst", {"sensitivity": "internal"})
	reads("admin", {"sensitivity": "confidential"})
}

test_other_roles_read_nothing if not reads("intern", {"sensitivity": "public"})

test_nobody_reads_a_critical_file if not reads("admin", {"sensitivity": "critical"})

test_nobody_reads_an_unlabelled_file if not reads("admin", {})

test_administrators_query_by_day if {
	queries("admin", "07:00:00")
	queries("admin", "19:59:59")
}

test_nobody_queries_by_night if {
	not queries("admin", "06:59:59")
	not queries("admin", "20:00:00")
}

test_analysts_do_not_query if not queries("analyst", "12:00:00")
