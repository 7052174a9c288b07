package mcp.pack.grants_test

import data.mcp.pack.grants

_call := {
	"subject": {"roles": ["analyst"]},
	"action": {"capability": "read", "arguments": {"head": 10}},
	"resource": {"sensitivity": "internal"},
	"targets": [{"type": "file", "from": "/path", "path": "/srv/a"}],
	"environment": {"time": "2026-01-05T12:00:00Z", "labels": ["private", "untrusted"]},
}

_usual := {"id": "usual", "roles": ["analyst"], "capabilities": ["read"], "paths": ["/srv"]}

_verdict(variations) := verdict if {
	settings := {"grants": [object.union(_usual, variation) | some variation in variations]}
	verdict := grants.verdict with input as _call with data.octroi as settings
}

test_an_allow_names_its_grant_and_terms if {
	terms := {"approval": {"roles": ["lead"]}, "budget": {"calls": 5, "per": "1h"}, "max_sensitivity": "critical"}
	_verdict([terms]) == object.union(terms, {
		"allow": true,
		"grant": "usual",
		"reasons": [{"code": "granted", "message": "The grant usual covers this call."}],
	})
}

test_reason[name] if {
	some name, [variation, code] in {
		"other role": [{"roles": ["admin"]}, "no_grant"],
		"other folder": [{"paths": ["/home"]}, "no_grant"],
		"condition met": [{"when": {"/head": {"max": 10}}}, "granted"],
		"condition unmet": [{"when": {"/head": {"max": 9}}}, "no_grant"],
		"too sensitive": [{"max_sensitivity": "public"}, "too_sensitive"],
		"open": [{"hours": {"zone": "UTC", "from": "12:00"}}, "granted"],
		"closed": [{"hours": {"zone": "UTC", "to": "12:00"}}, "outside_hours"],
		"all of the labels": [{"unless_labels": ["private", "untrusted"]}, "tainted"],
		"some of the labels": [{"unless_labels": ["private", "secret"]}, "granted"],
	}
	_verdict([variation]).reasons[0].code == code
}

test_chosen_grant[name] if {
	some name, variations in {
		"the first": [{"id": "chosen"}, {}],
		"the first that covers": [{"paths": []}, {"id": "chosen"}],
		"no approval first": [{"approval": {"roles": ["lead"]}}, {"id": "chosen"}],
		"the nearest": [{"paths": []}, {"id": "chosen", "max_sensitivity": "public"}, {"max_sensitivity": "public"}],
	}
	_verdict(variations).grant == "chosen"
}

test_a_denial_names_what_lies_below_a_folder[access] if {
	some access, message in {
		"read": "This search would read .env, which is closed to you. Search a narrower folder.",
		"remove": "This call would reach .env, which is closed to you. Name a narrower folder.",
	}
	found := {"type": "file", "path": "/srv/.env", "below": ".env", "access": access, "sensitivity": "critical"}
	call := object.union(_call, {"action": {"kind": "write"}, "resource": {"sensitivity": "critical"}, "targets": [found]})
	settings := {"grants": [object.union(_usual, {"write_paths": ["/srv"]})]}
	verdict := grants.verdict with input as call with data.octroi as settings
	verdict.reasons[0].message == message
}

test_a_denial_names_closed_columns_unless_their_table_is_closed[level] if {
	some level, start in {
		"internal": "This statement could use a column that is closed to you: public.a.pay. Name only",
		"confidential": "The nearest grant",
	}
	found := {
		"type": "sql", "access": "read", "tables": ["public.a"], "sensitivity": "critical",
		"columns": {"public.a.pay": "critical", "public.a.team": "internal"}, "tables_sensitivity": level,
	}
	call := object.union(_call, {"resource": {"sensitivity": "critical"}, "targets": [found]})
	settings := {"grants": [object.union(_usual, {"tables": ["public.*"]})]}
	verdict := grants.verdict with input as call with data.octroi as settings
	startswith(verdict.reasons[0].message, start)
}

test_a_denial_names_the_grant_and_no_folder if {
	_verdict([{"paths": ["/home"]}]) == {
		"allow": false,
		"grant": "usual",
		"reasons": [{"code": "no_grant", "message": "The nearest grant, usual, does not cover the path in /path."}],
	}
}
