# METADATA
# description: The `denies` of the settings.
package mcp.pack.denies

import data.mcp.pack.commands
import data.mcp.pack.conditions
import data.mcp.pack.observe
import data.mcp.pack.rules

# METADATA
# scope: document
# description: The rules that match this call. One with `approval` holds it, and any other forbids it.
fired contains rule if some rule in _matching

# An unreadable command could be the one that a rule forbids, so a person must see it.
fired contains rule if {
	unseen
	_runs_unattended
	some rule in _applicable
	rule.commands
	not _cleared_by_arguments(rule)
}

_matching contains rule if {
	some rule in _applicable
	not _cleared_by_arguments(rule)
	not _cleared_by_commands(rule)
}

_cleared_by_commands(rule) if {
	entries := rule.commands
	not commands.named(entries)
	not _holds_unreadable(rule)
}

_holds_unreadable(rule) if {
	rule.approval
	unseen
}

# METADATA
# description: Whether the call runs a command that can't be read, with no sandbox to answer for it.
unseen if {
	commands.unreadable
	not observe.verdict.sandboxed
}

_runs_unattended if {
	observe.verdict.allow
	not observe.verdict.approval
	every rule in _matching {
		not rule.approval
	}
}

# METADATA
# description: Whether a rule forbids the tool to this subject, whatever the arguments.
outright if {
	some rule in _applicable
	not rule.when
	not rule.commands
	not rule.approval
}

_applicable := [rule |
	some rule in rules.denies
	not _spares(rule)
]

_spares(rule) if {
	roles := rule.roles
	not _has_role_in_any_case(roles)
}

_spares(rule) if rules.has_role(rule.except_roles)

_spares(rule) if _outside(input.action.kind, rule.kinds)

_spares(rule) if _outside(input.environment.server, rule.servers)

_spares(rule) if _outside(input.subject.id, rule.subjects)

# Only a role that brings the rule on is matched loosely. One that spares a subject must be exact.
_has_role_in_any_case(roles) if {
	some role in roles
	some held in input.subject.roles
	lower(held) == lower(role)
}

# A fact that is missing is not outside the list, so the rule still fires.
_outside(fact, listed) if not fact in listed

_cleared_by_arguments(rule) if {
	some pointer, condition in rule.when
	conditions.surely_unmet(pointer, condition)
}
