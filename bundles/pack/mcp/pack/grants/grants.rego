# METADATA
# description: The `grants` of the settings. A call is denied unless one of them covers all of it.
package mcp.pack.grants

import data.mcp.pack.conditions
import data.mcp.pack.confirm
import data.mcp.pack.hours
import data.mcp.pack.rules
import data.mcp.pack.sandbox
import data.mcp.pack.sensitivity
import data.mcp.pack.targets

# METADATA
# scope: document
# description: The decision of the first grant that covers the call, or else of the one that came nearest.
default verdict := {
	"allow": false,
	"reasons": [{"code": "no_grant", "message": "None of your roles has a grant for this."}],
}

verdict := object.union(_decided_by(_best[0]), {"sandboxed": true}) if {
	some grant in _best
	grant.sandbox == "required"
} else := _decided_by(_best[0]) if {
	count(_best) > 0
} else := _denied_by(_nearest) if {
	count(rules.grants) > 0
} else := {"allow": false, "reasons": [{"code": "no_grant", "message": message}]} if {
	grant := rules.held[0]
	message := concat("", ["The grant ", grant.id, " expired at ", rules.expiry(grant), "."])
}

# Grants that ask nobody come first, then those that ask the person at the keyboard, then those that ask an approver.
_best := unattended if {
	unattended := [grant | some grant in _covering; not grant.approval; not confirm.needed(grant)]
	count(unattended) > 0
} else := confirmed if {
	confirmed := [grant | some grant in _covering; not grant.approval]
	count(confirmed) > 0
} else := _covering

_covering := [grant |
	some grant in rules.grants
	not _shortfall(grant)
]

# The grant that passed the most checks; of equals, the first.
_nearest := rules.grants[0] if {
	count(rules.grants) == 1
} else := rules.grants[min({[0 - _shortfall(grant).passed, at] | some at, grant in rules.grants})[1]]

# The first check that the grant fails. Only a subject whose grant covers a target learns that it is sensitive.
_shortfall(grant) := object.union(gaps[0], {"passed": 0}) if {
	gaps := [targets.gap(grant, target) | some target in input.targets]
	count(gaps) > 0
} else := {"passed": 1, "code": "no_grant", "text": concat("", ["does not allow this value of ", min(unmet)])} if {
	grant.when
	unmet := {pointer | some pointer, condition in grant.when; not conditions.met(pointer, condition)}
	count(unmet) > 0
} else := {"passed": 2, "code": "too_sensitive", "text": text} if {
	text := sensitivity.gap(grant)
} else := {"passed": 3, "code": "outside_hours", "text": "does not apply at this time"} if {
	opening := grant.hours
	not hours.open(opening)
} else := {"passed": 4, "code": "tainted", "text": "is not available, because of what you recently read"} if {
	labels := grant.unless_labels
	every label in labels {
		label in input.environment.labels
	}
} else := _enforcer_shortfall(grant)

# These are ranked by how much the cure helps: a sandbox ends every question, and an exempt command has no other way.
_enforcer_shortfall(grant) := lack if {
	grant.sandbox == "required"
	lack := _sandbox_shortfall(grant)
} else := {"passed": passed, "code": "cannot_confirm", "text": "needs a person to confirm, and none can be asked"} if {
	confirm.needed(grant)
	not input.environment.canConfirm
	passed := {true: 7, false: 5}[object.get(grant, "sandbox", "") == "exempt"]
}

_sandbox_shortfall(grant) := {"passed": 0, "code": "no_grant", "text": "covers only commands"} if {
	not targets.has_command
} else := {"passed": 8, "code": "no_sandbox", "text": text} if {
	text := concat("", ["needs a sandbox as strict as itself, and ", sandbox.fault(grant)])
} else := {"passed": 6, "code": "outside_sandbox", "text": text} if {
	advice := "` runs outside it, so run that as a command of its own"
	text := concat("", ["covers only what runs in the sandbox. `", min(sandbox.let_out), advice])
}

_decided_by(grant) := object.union(_terms(grant), {
	"allow": true,
	"reasons": [{"code": "granted", "message": concat("", ["The grant ", grant.id, " covers this call."])}],
}) if {
	not confirm.needed(grant)
} else := object.union(_terms(grant), {
	"allow": false,
	"confirm": true,
	"reasons": array.concat([confirm.reason(grant)], array.slice(_for_want_of_sandbox, 0, 1)),
})

_terms(grant) := object.union(written, {"grant": grant.id, "max_sensitivity": sensitivity.ceiling(grant)}) if {
	written := object.union(object.filter(grant, ["approval", "budget"]), {"expires": end | end := rules.expiry(grant)})
}

_for_want_of_sandbox := [reason |
	some grant in rules.grants
	grant.sandbox == "required"
	reason := _denied_by(grant).reasons[0]
	reason.code == "no_sandbox"
]

_denied_by(grant) := {
	"allow": false,
	"grant": grant.id,
	"reasons": [{"code": lack.code, "message": _message(grant, lack)}],
} if {
	lack := _shortfall(grant)
}

_message(grant, lack) := sensitivity.closed_below(grant) if {
	lack.code == "too_sensitive"
} else := sensitivity.closed_columns(grant) if {
	lack.code == "too_sensitive"
} else := concat("", ["The nearest grant, ", grant.id, ", ", lack.text, "."])
