package mcp.authz_test # regal ignore:directory-package-mismatch

import data.mcp.authz

may(role, action, owner) if {
	request := {"subject": {"id": "u-1"}, "action": {"name": action}, "resource": {"properties": {"ownerID": owner}}}

	# regal ignore:unresolved-reference
	authz.allow with input as request with data.users as {"u-1": {"email": "self", "roles": [role]}}
}

test_viewers_only_read if {
	may("viewer", "can_read_todos", "other")
	not may("viewer", "can_create_todo", "self")
	not may("viewer", "can_update_todo", "self")
}

test_editors_change_only_their_own if {
	may("editor", "can_create_todo", "self")
	may("editor", "can_delete_todo", "self")
	not may("editor", "can_update_todo", "other")
}

test_each_wider_role_has_one_more_power if {
	may("evil_genius", "can_update_todo", "other")
	not may("evil_genius", "can_delete_todo", "other")
	may("admin", "can_delete_todo", "other")
	not may("admin", "can_update_todo", "other")
}
