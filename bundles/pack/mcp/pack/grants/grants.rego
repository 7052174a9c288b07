# METADATA
# description: The `grants` of the settings. A call is denied unless one of them covers all of it.
package mcp.pack.grants

import data.mcp.pack.conditions
import data.mcp.pack.hours
import data.mcp.pack.rules
import data.mcp.pack.targets

# METADATA
# scope: document
# description: The decision of the first grant that covers the call, or else of the one that came nearest.
default verdict := {
	"allow": false,
	"reasons": [{"code": "no_grant", "message": "None of your roles has a grant for this."}],
}

verdict := _allowed_by(unattended[0]) if {
	unattended := [grant | some grant in _covering; not grant.approval]
	count(unattended) > 0
} else := _allowed_by(_covering[0]) if {
	count(_covering) > 0
} else := _denied_by(_nearest) if {
	count(rules.grants) > 0
}

_covering := [grant |
	some grant in rules.grants
	not _shortfall(grant)
]

# The grant that passed the most checks; of equals, the first.
_nearest := rules.grants[min({[0 - _shortfall(grant).passed, position] | some position, grant in rules.grants})[1]]

# The first check that the grant fails. Only a subject whose grant covers a target learns that it is sensitive.
_shortfall(grant) := object.union(gaps[0], {"passed": 0}) if {
	gaps := [targets.gap(grant, target) | some target in input.targets]
	count(gaps) > 0
} else := {"passed": 1, "code": "no_grant", "text": concat("", ["does not allow this value of ", min(unmet)])} if {
	grant.when
	unmet := {pointer | some pointer, condition in grant.when; not conditions.met(pointer, condition)}
	count(unmet) > 0
} else := {"passed": 2, "code": "too_sensitive", "text": _too_sensitive(_ceiling(grant))} if {
	not _cleared(_ceiling(grant), _sensitivity)
} else := {"passed": 3, "code": "outside_hours", "text": "does not apply at this time"} if {
	opening := grant.hours
	not hours.open(opening)
} else := {"passed": 4, "code": "tainted", "text": "is not available, because of what you recently read"} if {
	labels := grant.unless_labels
	every label in labels {
		label in input.environment.labels
	}
}

_ceiling(grant) := object.get(grant, "max_sensitivity", "internal")

# Of a command's words, it names the first that is too sensitive.
_too_sensitive(ceiling) := concat(": ", ["does not reach data as sensitive as this", words[0]]) if {
	words := [target.word | some target in input.targets; _rank[target.sensitivity] > _rank[ceiling]]
	count(words) > 0
} else := "does not reach data as sensitive as this"

default _sensitivity := "internal"

_sensitivity := input.resource.sensitivity

_cleared(ceiling, level) if level == ceiling

_cleared(ceiling, level) if _rank[level] < _rank[ceiling]

_rank := {"public": 0, "internal": 1, "confidential": 2, "critical": 3}

_allowed_by(grant) := object.union(object.filter(grant, ["approval", "budget"]), {
	"allow": true,
	"grant": grant.id,
	"max_sensitivity": _ceiling(grant),
	"reasons": [{"code": "granted", "message": concat("", ["The grant ", grant.id, " covers this call."])}],
})

_denied_by(grant) := {
	"allow": false,
	"grant": grant.id,
	"reasons": [{"code": lack.code, "message": concat("", ["The nearest grant, ", grant.id, ", ", lack.text, "."])}],
} if {
	lack := _shortfall(grant)
}
