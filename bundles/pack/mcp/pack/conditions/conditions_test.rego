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
		"not in": ["USD", {"in": ["EUR"]}, "unmet"],
		"another case": ["eur", {"in": ["EUR"]}, "doubtful"],
		"another case, glob": ["Prod-1", {"glob": "prod-*"}, "doubtful"],
		"another case, regex": ["Prod", {"regex": "prod"}, "doubtful"],
		"another case, excluded": ["Prod", {"not_in": ["prod"]}, "doubtful"],
		"another case, excluded glob": ["Prod-1", {"not_glob": "prod-*"}, "doubtful"],
		"exact case": ["eur", {"in": ["EUR"], "ignore_case": false}, "unmet"],
		"exact case, excluded": ["Prod", {"not_in": ["prod"], "ignore_case": false}, "met"],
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
		"excluded glob": ["A..b", {"not_glob": ["x", "a*..*"], "ignore_case": true}, "unmet"],
		"regex": ["AB", {"regex": "x|[a-c]+", "ignore_case": true}, "met"],
		"regex, in part": ["xab", {"regex": "x|[a-c]+"}, "unmet"],
		"regex, over two lines": ["a\nb", {"regex": "a.*"}, "doubtful"],
		"regex on a number": [1, {"regex": ".*"}, "doubtful"],
		"broken regex": ["a", {"regex": "("}, "doubtful"],
		"optional, mistyped": ["4", {"max": 5, "optional": true}, "doubtful"],
		"own id": ["idp/u-1", {"in": ["{subject}"]}, "met"],
		"an id that leaves its segment": ["users/idp/u-1", {"in": ["users/{subject}"]}, "doubtful"],
		"own prefix": ["dev1/x", {"glob": "{subject.login}/?"}, "met"],
		"a star in a value": ["a/x", {"glob": "{tenant}/*"}, "unmet"],
		"missing placeholder": ["a", {"not_in": ["{subject.team}"]}, "doubtful"],
		"other braces": ["{a}", {"in": ["{a}"]}, "met"],
	}
	subject := {"id": "idp/u-1", "tenant": "*", "properties": {"login": "dev1"}}
	_judge("/v", condition) == expected with input as {"subject": subject, "action": {"arguments": {"v": value}}}
}

test_an_optional_value_passes_a_grant_and_spares_from_a_deny_rule if {
	conditions.met("/v", {"max": 5, "optional": true}) with input as {}
	conditions.surely_unmet("/v", {"max": 5, "optional": true}) with input as {}
}

test_every_element[name] if {
	some name, [rows, optional, expected] in {
		"all pass": [[{"n": [[1]]}, {"n": [[1], [1]]}], false, "met"],
		"all fail": [[{"n": [[2]]}, {"n": [[2]]}], false, "unmet"],
		"one fails": [[{"n": [[1]]}, {"n": [[1], [2]]}], false, "doubtful"],
		"one is missing": [[{"n": [[1]]}, {}], false, "doubtful"],
		"one is missing, optional": [[{"n": [[1]]}, {}], true, "met"],
		"none": [[], false, "doubtful"],
		"no list": [{"n": [[2]]}, true, "doubtful"],
		"a member named star": [{"*": {"n": [[1]]}}, false, "met"],
	}
	call := {"action": {"arguments": {"rows": rows}}}
	_judge("/rows/*/n/*/*", {"in": [1], "optional": optional}) == expected with input as call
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
