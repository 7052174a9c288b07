package mcp.pack.rules_test

import data.mcp.pack.rules

_settings := {
	"grants": [
		{"id": "first", "roles": ["b"], "capabilities": ["read"]},
		{"id": "other capability", "roles": ["a"], "capabilities": ["write"]},
		{"id": "other role", "roles": ["c"], "capabilities": ["read"]},
		{"id": "last", "roles": ["a", "b"], "capabilities": ["read"]},
	],
	"denies": [{"id": "all"}, {"id": "writes", "capabilities": ["write"]}, {"id": "reads", "capabilities": ["read"]}],
}

_index := {
	"grants": {"read": {"a": [3], "b": [0, 3], "c": [2]}, "write": {"a": [1]}},
	"denies": {"read": [2], "write": [1]},
	"general_denies": [0],
}

_call := {"subject": {"roles": ["a", "b"]}, "action": {"capability": "read"}}

test_the_same_rules_are_found[name] if {
	some name, index in {"by a scan": {}, "by the index": _index}
	found := [rules.grants, rules.denies] with input as _call with data.octroi as _settings with data.octroi_index as index
	[grant.id | some grant in found[0]] == ["first", "last"]
	{rule.id | some rule in found[1]} == {"all", "reads"}
}

_own := {
	"grants": [{"id": "own", "roles": ["a"], "capabilities": ["read"]}],
	"denies": [{"id": "own"}],
	"classification": [{"paths": ["/own"], "sensitivity": "critical"}],
}

test_a_folders_rules_apply_to_its_server_alone[server] if {
	some server, added in {"pay": 1, "docs": 0}
	own_index := {"grants": {"read": {"a": [0]}}, "denies": {}, "general_denies": [0]}
	every index in [{}, object.union(_index, {"servers": {"pay": own_index}})] {
		call := object.union(_call, {"environment": {"server": server}})
		found := [count(rules.grants), count(rules.denies), count(rules.classification)] with input as call
			with data.octroi as object.union(_settings, {"servers": {"pay": _own, "docs": {}}})
			with data.octroi_index as index
		found == [2 + added, 2 + added, added]
	}
}

test_subjects_and_expiry_narrow_a_grant[name] if {
	some name, [terms, found] in {
		"listed": [{"subjects": ["ann"]}, 1],
		"not listed": [{"subjects": ["Ann", "bob"]}, 0],
		"a second left": [{"expires": "2030-01-16T01:00:01+01:00"}, 1],
		"at its end": [{"expires": "2030-01-16T01:00:00+01:00"}, 0],
		"tomorrow": [{"expires": "2030-01-17"}, 1],
		"today": [{"expires": "2030-01-16"}, 0],
		"no time": [{"expires": "soon"}, 0],
	}
	call := object.union(_call, {"subject": {"id": "ann"}, "environment": {"time": "2030-01-16T00:00:00.000Z"}})
	count(rules.grants) == found with input as call with data.octroi as {"grants": [object.union(_own.grants[0], terms)]}
}
