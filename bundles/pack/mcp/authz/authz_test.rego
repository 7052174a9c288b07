# The pack's tests bring their own settings, and set aside any `deny` rules that you add.
package mcp.authz_test

import data.mcp.authz

_settings := {"grants": [{"id": "read", "roles": ["analyst"], "capabilities": ["files.read"]}]}

_call := {"subject": {"id": "u-1", "roles": ["analyst"], "tenant": "acme"}, "action": {"capability": "files.read"}}

_decide(call, objections) := decision if {
	decision := authz.decision with input as call with data.octroi as _settings with authz.deny as objections
}

test_a_grant_allows if _decide(_call, set()).allow == true

test_an_empty_input_is_denied if _decide({}, set()).reasons[0].code == "no_grant"

test_an_objection_beats_a_grant[name] if {
	some name, [objection, reason] in {
		"text": ["Not today.", {"code": "denied", "message": "Not today."}],
		"own code": [{"code": "frozen", "message": "Not today."}, {"code": "frozen", "message": "Not today."}],
		"no code": [{"message": "Not today."}, {"code": "denied", "message": "Not today."}],
		"anything else": [7, {"code": "denied", "message": "A rule forbids this call."}],
	}
	_decide(_call, {objection}) == {"allow": false, "reasons": [reason]}
}

test_another_tenant_is_the_decisive_reason if {
	call := object.union(_call, {"resource": {"tenant": "globex"}})
	_decide(call, {"Not today."}).reasons[0].code == "cross_tenant"
}

test_a_deny_rule_objects_by_its_id if {
	objections := authz.deny with input as _call with data.octroi as {"denies": [{"id": "freeze"}]}
	"The rule freeze forbids this call." in objections
}

test_visible[name] if {
	some name, [more, expected] in {
		"granted": [{}, true],
		"not granted": [{"grants": []}, false],
		"denied outright": [{"denies": [{"id": "d"}]}, false],
		"held for approval": [{"denies": [{"id": "d", "approval": {"roles": ["lead"]}}]}, true],
		"denied for some arguments": [{"denies": [{"id": "d", "when": {"/n": {"min": 1}}}]}, true],
	}
	settings := object.union(_settings, more)
	authz.visible == expected with input as _call with data.octroi as settings
}
