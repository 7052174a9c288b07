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
held := [grant | some grant in array.concat(_top_grants, _server_grants); _is_for_subject(grant)]

# METADATA
# description: The deny rules that name the call's capability, or none.
denies := array.concat(_top_denies, _server_denies)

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

# Each reference goes straight to the rules. OPA's server copies whatever a variable is bound to, on every query.
_top_grants := [data.octroi.grants[position] | some position in sort(positions)] if {
	_is_indexed
	positions := {position |
		some role in input.subject.roles
		some position in data.octroi_index.grants[input.action.capability][role]
	}
} else := [grant | some grant in data.octroi.grants; _fits(grant)]

_server_grants := [data.octroi.servers[_server].grants[position] | some position in sort(positions)] if {
	_is_indexed
	positions := {position |
		some role in input.subject.roles
		some position in data.octroi_index.servers[_server].grants[input.action.capability][role]
	}
} else := [grant | some grant in data.octroi.servers[_server].grants; _fits(grant)]

_top_denies := [data.octroi.denies[position] | some position in sort(positions)] if {
	_is_indexed
	named := {position | some position in data.octroi_index.denies[input.action.capability]}
	positions := named | {position | some position in data.octroi_index.general_denies}
} else := [rule | some rule in data.octroi.denies; _for_capability(rule)]

_server_denies := [data.octroi.servers[_server].denies[position] | some position in sort(positions)] if {
	_is_indexed
	named := {position | some position in data.octroi_index.servers[_server].denies[input.action.capability]}
	positions := named | {position | some position in data.octroi_index.servers[_server].general_denies}
} else := [rule | some rule in data.octroi.servers[_server].denies; _for_capability(rule)]

_server := input.environment.server

_is_indexed if data.octroi_index.general_denies

_fits(grant) if {
	input.action.capability in grant.capabilities
	has_role(grant.roles)
}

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
