package mcp.pack.tenants_test

import data.mcp.pack.tenants

test_trespass[name] if {
	some name, call in {
		"resource": {"subject": {"tenant": "acme"}, "resource": {"tenant": "globex"}},
		"argument": {"subject": {"tenant": "acme"}, "targets": [{"tenant": "acme"}, {"tenant": "globex"}]},
		"subject with no tenant": {"subject": {}, "resource": {"tenant": "acme"}},
	}
	tenants.trespass.code == "cross_tenant" with input as call
}

test_no_trespass[name] if {
	some name, call in {
		"own tenant": {"subject": {"tenant": "acme"}, "resource": {"tenant": "acme"}, "targets": [{"tenant": "acme"}]},
		"no tenant named": {"subject": {}, "targets": [{"path": "/a"}]},
	}
	not tenants.trespass with input as call
}
