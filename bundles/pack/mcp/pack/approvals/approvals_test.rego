package mcp.pack.approvals_test

import data.mcp.pack.approvals

_call := {"subject": {"roles": ["dev"]}, "action": {"capability": "deploy"}}

_grant := {"id": "deploy", "roles": ["dev"], "capabilities": ["deploy"]}

_verdict(grants) := verdict if {
	settings := {"grants": grants, "denies": [{"id": "ask", "approval": {"roles": ["sre"], "expires": "1d"}}]}
	verdict := approvals.verdict with input as _call with data.octroi as settings
}

test_a_rule_holds_a_granted_call if _verdict([_grant]).approval == {"roles": ["sre"], "expires": "1d"}

test_a_rule_grants_nothing if _verdict([]).allow == false

test_the_grants_own_approval_still_counts if {
	asking := object.union(_grant, {"approval": {"roles": ["lead"]}})
	_verdict([asking]).approval == {"roles": ["sre"], "and_roles": [["lead"]], "expires": "1h"}
}

_lasting := object.union(_grant, {"commands": ["*"], "approval": {"roles": ["lead"], "lasts": "2d"}})

test_an_approval_may_last if {
	approvals.verdict.approval.lasts == "2d" with input as _call with data.octroi.grants as [_lasting]
		with data.octroi.denies as []
}

test_a_rules_approval_does_not_last if not _verdict([_lasting]).approval.lasts

test_no_approval_lasts_for_an_unreadable_command if {
	approvals.verdict.approval == {"roles": ["lead"]} with input as _call with data.octroi.grants as [_lasting]
		with data.octroi.denies as []
		with data.mcp.pack.commands.unreadable as true
}
