# METADATA
# description: >-
#   Finds the rules that can apply to a call. The service adds data.octroi_index, so that this takes the same
#   time however many rules there are. Without it, as under `opa test`, a scan finds the same ones.
package mcp.pack.rules

# METADATA
# description: The grants for the call's capability and one of the subject's roles, in the file's order.
grants := [data.octroi.grants[position] | some position in sort(_grant_positions)] if {
	data.octroi_index.grants
} else := [grant |
	some grant in data.octroi.grants
	input.action.capability in grant.capabilities
	has_role(grant.roles)
]

_grant_positions contains position if {
	some role in input.subject.roles
	some position in data.octroi_index.grants[input.action.capability][role]
}

# METADATA
# description: The deny rules that name the call's capability, or none.
denies := [data.octroi.denies[position] | some position in _deny_positions] if {
	data.octroi_index.denies
} else := [rule |
	some rule in data.octroi.denies
	_for_capability(rule)
]

_deny_positions contains position if some position in data.octroi_index.denies[input.action.capability]

_deny_positions contains position if some position in data.octroi_index.general_denies

_for_capability(rule) if not rule.capabilities

_for_capability(rule) if input.action.capability in rule.capabilities

# METADATA
# description: Whether the subject has one of these roles.
has_role(roles) if {
	some role in input.subject.roles
	role in roles
}
