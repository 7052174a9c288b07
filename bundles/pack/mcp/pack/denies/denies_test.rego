package mcp.pack.denies_test

import data.mcp.pack.denies

_call := {
	"subject": {"id": "u-1", "roles": ["oncall", "contractor"]},
	"action": {"capability": "refund", "kind": "write", "arguments": {"cents": 500, "to": ["a@in", "b@out"]}},
	"environment": {"server": "payments"},
}

_fired(rule) := fired if {
	fired := denies.fired with input as _call with data.octroi as {"denies": [rule]}
}

test_fires[name] if {
	some name, rule in {
		"no keys": {},
		"every key": {
			"roles": ["contractor"], "subjects": ["u-1"], "servers": ["payments"], "capabilities": ["refund"],
			"kinds": ["write"], "except_roles": ["admin"], "when": {"/cents": {"min": 500}},
		},
		"a role in another case": {"roles": ["Contractor"]},
		"an excepted role in another case": {"except_roles": ["OnCall"]},
		"missing value": {"when": {"/euros": {"min": 5}}},
		"mistyped value": {"when": {"/to": {"min": 5}}},
		"one element of a list": {"when": {"/to": {"glob": "*@out"}}},
	}
	_fired(rule) == {rule}
}

test_spares[name] if {
	some name, rule in {
		"other role": {"roles": ["intern"]},
		"excepted role": {"roles": ["contractor"], "except_roles": ["oncall"]},
		"other subject": {"subjects": ["u-2"]},
		"other server": {"servers": ["files"]},
		"other capability": {"capabilities": ["charge"]},
		"other kind": {"kinds": ["destructive"]},
		"one condition unmet": {"when": {"/cents": {"min": 501}, "/euros": {"min": 5}}},
	}
	_fired(rule) == set()
}

test_commands[name] if {
	approval := {"approval": {"roles": ["lead"]}}
	some name, [facts, grant_keys, rule_keys, expected] in {
		"named": [{"program": "git", "args": ["push"]}, {}, {}, 1],
		"another command": [{"program": "git", "args": ["log"]}, {}, {}, 0],
		"unreadable": [{"unreadable": true}, {}, {}, 1],
		"unreadable, and the grant asks a person": [{"unreadable": true}, approval, {}, 0],
		"unreadable, and the rule asks a person": [{"unreadable": true}, approval, approval, 1],
	}
	grant := {"id": "g", "roles": ["oncall"], "capabilities": ["refund"], "commands": ["*"]}
	settings := {
		"grants": [object.union(grant, grant_keys)],
		"denies": [object.union({"commands": ["git push"]}, rule_keys)],
	}
	call := object.union(_call, {"targets": [object.union({"type": "command"}, facts)]})
	count(denies.fired) == expected with input as call with data.octroi as settings
}
