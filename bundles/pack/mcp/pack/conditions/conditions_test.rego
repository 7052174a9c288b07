package mcp.pack.conditions_test

import data.mcp.pack.conditions

_judge(pointer, condition) := "met" if {
	conditions.met(pointer, condition)
} else := "unmet" if {
	conditions.surely_unmet(pointer, condition)
} else := "doubtful"

test_condition[name] if {
	some name, [value, condition, expected] in {
		"in": ["EUR", {"in": ["EUR"]}, "met"],
		"not in": ["eur", {"in": ["EUR"]}, "unmet"],
		"any case": ["eur", {"in": ["EUR"], "ignore_case": true}, "met"],
		"false": [false, {"in": [false]}, "met"],
		"excluded": ["prod", {"not_in": ["prod"]}, "unmet"],
		"excluded, mistyped": [1, {"not_in": ["prod"]}, "doubtful"],
		"at both limits": [5, {"min": 5, "max": 5}, "met"],
		"below": [4, {"min": 5}, "unmet"],
		"above": [5.5, {"max": 5}, "unmet"],
		"number as text": ["4", {"max": 5}, "doubtful"],
		"null": [null, {"min": 5}, "doubtful"],
		"whole list": [[1, 2], {"max": 5}, "met"],
		"part of a list": [[1, 9], {"max": 5}, "doubtful"],
		"empty list": [[], {"max": 5}, "doubtful"],
		"no star": ["a.b", {"glob": "a.b"}, "met"],
		"one star": ["jo.b@example.com", {"glob": ["x", "*@example.com"]}, "met"],
		"ends that overlap": ["aba", {"glob": "ab*ba"}, "unmet"],
		"two stars": ["5.0 foo/90", {"glob": "*foo*"}, "met"],
		"question mark": ["v1.2", {"glob": "v?.?"}, "met"],
		"a dot is a dot": ["v1x2", {"glob": "v?.?"}, "unmet"],
		"glob on a number": [1, {"glob": "*"}, "doubtful"],
	}
	_judge("/v", condition) == expected with input as {"action": {"arguments": {"v": value}}}
}

test_pointer[pointer] if {
	some pointer, expected in {
		"/a/b": "met", "/list/0": "unmet", "/list/1": "met",
		"/x~1y": "met", "/a/c": "doubtful",
		"/c": "doubtful",
	}
	call := {"action": {"arguments": {"a": {"b": 1}, "list": [0, 1], "x/y": 1}}}
	_judge(pointer, {"in": [1]}) == expected with input as call
}
