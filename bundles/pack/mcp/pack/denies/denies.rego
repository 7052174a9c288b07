# METADATA
# description: The `denies` of the settings.
package mcp.pack.denies

import data.mcp.pack.conditions
import data.mcp.pack.rules

# METADATA
# description: The rules that match this call. One with `approval` holds it, and any other forbids it.
fired contains rule if {
	some rule in _applicable
	not _cleared_by_arguments(rule)
}

# METADATA
# description: Whether a rule forbids the tool to this subject, whatever the arguments.
outright if {
	some rule in _applicable
	not rule.when
	not rule.approval
}

_applicable := [rule |
	some rule in rules.denies
	not _spares(rule)
]

_spares(rule) if {
	roles := rule.roles
	not rules.has_role(roles)
}

_spares(rule) if rules.has_role(rule.except_roles)

_spares(rule) if _outside(input.action.kind, rule.kinds)

_spares(rule) if _outside(input.environment.server, rule.servers)

_spares(rule) if _outside(input.subject.id, rule.subjects)

# A fact that is missing is not outside the list, so the rule still fires.
_outside(fact, listed) if not fact in listed

_cleared_by_arguments(rule) if {
	some pointer, condition in rule.when
	conditions.surely_unmet(pointer, condition)
}
