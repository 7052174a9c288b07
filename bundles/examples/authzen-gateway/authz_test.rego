package mcp.authz_test # regal ignore:directory-package-mismatch

import data.mcp.authz

passes(role, method) if {
	request := {"subject": {"id": "u-1"}, "action": {"name": method}}

	# regal ignore:unresolved-reference
	authz.allow with input as request with data.users as {"u-1": {"roles": [role]}}
}

test_everyone_reads if passes("viewer", "GET")

test_only_editors_write if {
	passes("editor", "PUT")
	not passes("viewer", "PUT")
}

test_other_methods_do_not_pass if not passes("admin", "PATCH")
