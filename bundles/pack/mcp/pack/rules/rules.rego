# METADATA
# description: >-
#   Finds the rules that can apply to a call: those of the top file, then those in the folder of the call's server.
#   The service adds data.octroi_index, so that this takes the same time however many rules there are. Without it,
#   as under `opa test`, a scan finds the same ones.
package mcp.pack.rules

# METADATA
# description: The subject's grants for the call's capability that have not expired, in the files' order.
grants := [grant | some grant in held; _in_force(grant)]

# METADATA
# description: The subject's grants for the call's capability, expired or not.
held := [grant |
	some part in _parts
	some grant in _grants_in(part.rules, part.index)
	_is_for_subject(grant)
]

# METADATA
# description: The deny rules that name the call's capability, or none.
denies := [rule | some part in _parts; some rule in _denies_in(part.rules, part.index)]

# METADATA
# description: The classification that applies to the call's server.
classification := array.concat(
	[rule | some rule in data.octroi.classification],
	[rule | some rule in data.octroi.servers[input.environment.server].classification],
)

# METADATA
# description: When the grant ends, as an RFC 3339 time. A date alone stands for its first moment in UTC.
expiry(grant) := grant.expires if {
	contains(grant.expires, "T")
} else := concat("", [grant.expires, "T00:00:00Z"])

# METADATA
# description: Whether the subject has one of these roles.
has_role(roles) if {
	some role in input.subject.roles
	role in roles
}

_parts := array.concat(
	[{"rules": top, "index": _top_index} | top := data.octroi],
	[{"rules": own, "index": _server_index} | own := data.octroi.servers[input.environment.server]],
)

default _top_index := {}

_top_index := data.octroi_index

default _server_index := {}

_server_index := data.octroi_index.servers[input.environment.server]

_grants_in(rules, index) := [rules.grants[position] | some position in sort(positions)] if {
	by_capability := index.grants
	positions := {position |
		some role in input.subject.roles
		some position in by_capability[input.action.capability][role]
	}
} else := [grant |
	some grant in rules.grants
	input.action.capability in grant.capabilities
	has_role(grant.roles)
]

_denies_in(rules, index) := [rules.denies[position] | some position in positions] if {
	positions := sort(array.concat(object.get(index.denies, input.action.capability, []), index.general_denies))
} else := [rule |
	some rule in rules.denies
	_for_capability(rule)
]

_for_capability(rule) if not rule.capabilities

_for_capability(rule) if input.action.capability in rule.capabilities

_is_for_subject(grant) if not grant.subjects

_is_for_subject(grant) if input.subject.id in grant.subjects

_in_force(grant) if not grant.expires

_in_force(grant) if {
	# Most grants have no end, and then no time is parsed.
	ends := time.parse_rfc3339_ns(expiry(grant))
	ends > time.parse_rfc3339_ns(input.environment.time)
}
