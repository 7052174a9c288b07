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
