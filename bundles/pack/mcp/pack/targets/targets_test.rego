package mcp.pack.targets_test

import data.mcp.pack.targets

_outcome(grant, target) := gap.code if {
	gap := targets.gap(grant, target)
} else := "covered"

test_file[name] if {
	some name, [path, tenant, expected] in {
		"the folder": ["/srv/share", "acme", "covered"],
		"inside": ["/srv/share/a/b", "acme", "covered"],
		"sibling": ["/srv/share-old/a", "acme", "no_grant"],
		"parent": ["/srv", "acme", "no_grant"],
		"own tenant": ["/home/acme/a", "acme", "covered"],
		"other tenant": ["/home/globex/a", "acme", "no_grant"],
		"empty tenant": ["/home/globex/a", "", "no_grant"],
		"tenant with a slash": ["/home/globex/a", "globex/a", "no_grant"],
	}
	grant := {"paths": ["/srv/share/", "/home/{tenant}"]}
	_outcome(grant, {"type": "file", "path": path}) == expected with input as {"subject": {"tenant": tenant}}
}

test_write[name] if {
	some name, [grant, facts, expected] in {
		"by a tool": [{}, {}, "covered"],
		"by a tool, outside write_paths": [{"write_paths": ["/srv/b"]}, {}, "no_grant"],
		"by a command": [{}, {"access": "write", "via": "command", "word": "a"}, "command_denied"],
		"by a command, in write_paths": [{"write_paths": ["/srv/a"]}, {"access": "remove"}, "covered"],
		"excepted": [{"except_write_paths": ["/srv/a"]}, {"protected_by": ["/srv/a"]}, "no_grant"],
		"excepted by another grant": [{"except_write_paths": ["/srv/b"]}, {"protected_by": ["/srv/a"]}, "covered"],
		"not known to be clear": [{"except_write_paths": ["/srv/b"]}, {}, "no_grant"],
		"only read": [{"except_write_paths": ["/srv/a"], "write_paths": []}, {"access": "read"}, "covered"],
		"not resolved": [{}, {"unresolved": "/srv/b/../a"}, "no_grant"],
	}
	target := object.union({"type": "file", "path": "/srv/a"}, facts)
	_outcome(object.union({"paths": ["/srv"]}, grant), target) == expected with input as {"action": {"kind": "write"}}
}

test_url[name] if {
	some name, [entry, facts, expected] in {
		"host": ["API.example.com", {}, "covered"],
		"subdomain": ["*.example.com", {}, "covered"],
		"the domain itself": ["*.api.example.com", {}, "destination_denied"],
		"other port": ["*", {"port": 8443}, "destination_denied"],
		"named port": ["api.example.com:8443", {"port": 8443}, "covered"],
		"plain http": ["api.example.com", {"scheme": "http"}, "destination_denied"],
		"named scheme": ["http://api.example.com", {"scheme": "http", "port": 80}, "covered"],
		"wildcard, private": ["*", {"host": "10.0.0.8", "address": "private"}, "destination_denied"],
		"named, loopback": ["[::1]", {"host": "[::1]", "address": "loopback"}, "covered"],
		"password": ["*", {"credentials": true}, "destination_denied"],
	}
	usual := {"type": "url", "scheme": "https", "host": "api.example.com", "port": 443, "address": "name"}
	_outcome({"hosts": [entry]}, object.union(usual, facts)) == expected
}

test_sql[name] if {
	some name, [kind, facts, expected] in {
		"read": ["read", {}, "covered"],
		"whole schema": ["read", {"tables": ["sales.leads"]}, "covered"],
		"other table": ["read", {"tables": ["public.orders", "salesforce.leads"]}, "no_grant"],
		"view that is granted in capitals": ["read", {"tables": ["information_schema.tables"]}, "covered"],
		"other view": ["read", {"tables": ["information_schema.processlist"]}, "no_grant"],
		"other letter case": ["read", {"tables": ["public.Orders"]}, "no_grant"],
		"write by a reading tool": ["read", {"access": "write"}, "statement_denied"],
		"write by a writing tool": ["write", {"access": "write"}, "covered"],
		"other statement": ["destructive", {"access": "other"}, "statement_denied"],
		"granted function": ["read", {"unlisted_functions": ["similarity"]}, "covered"],
		"other function": ["read", {"unlisted_functions": ["pg_sleep"]}, "statement_denied"],
	}
	grant := {"tables": ["public.orders", "sales.*", "INFORMATION_SCHEMA.TABLES"], "functions": ["similarity"]}
	target := object.union({"type": "sql", "access": "read", "tables": ["public.orders"]}, facts)
	_outcome(grant, target) == expected with input as {"action": {"kind": kind}}
}

test_a_list_left_out_covers_nothing[target.type] if {
	some target in [
		{"type": "file", "path": "/a"},
		{"type": "url", "scheme": "https", "host": "example.com", "port": 443, "address": "name"},
		{"type": "sql", "access": "read", "tables": ["public.a"]},
	]
	_outcome({}, target) != "covered"
}

test_a_target_that_lacks_a_fact_is_not_covered[name] if {
	some name, target in {
		"type": {"path": "/a"},
		"path": {"type": "file"},
		"port": {"type": "url", "scheme": "https", "host": "example.com", "address": "name"},
		"access": {"type": "sql", "tables": []},
		"tables": {"type": "sql", "access": "read"},
	}
	_outcome({"paths": ["/"], "hosts": ["*"]}, target) != "covered"
}
