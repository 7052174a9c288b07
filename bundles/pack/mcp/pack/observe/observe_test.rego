package mcp.pack.observe_test

import data.mcp.pack.observe

_call := {"subject": {"id": "u", "roles": ["r"]}, "action": {"capability": "c"}, "environment": {"observing": true}}

test_only_the_need_for_a_grant_is_waived[name] if {
	closed := {"type": "file", "path": "/a/.git", "protected_by": ["/**/.git"]}
	some name, [keys, more, allowed, code] in {
		"no grant": [{"roles": ["other"]}, {}, true, "observed"],
		"not observed": [{"roles": ["other"]}, {"environment": {"observing": false}}, false, "no_grant"],
		"classified": [{"roles": ["other"]}, {"resource": {"sensitivity": "critical"}}, false, "too_sensitive"],
		"a grant's terms": [{"confirm": true}, {}, false, "cannot_confirm"],
		"closed to writes": [{"paths": ["/"], "except_write_paths": ["/**/.git"]}, {"targets": [closed]}, false, "no_grant"],
	}
	settings := {"grants": [object.union({"id": "g", "roles": ["r"], "capabilities": ["c"]}, keys)]}
	call := object.union(_call, more)
	verdict := observe.verdict with input as call with data.octroi as settings
	[verdict.allow, verdict.reasons[0].code] == [allowed, code]
}
