# METADATA
# description: Deny rules with `approval`, which hold a granted call for a person.
package mcp.pack.approvals

import data.mcp.pack.denies
import data.mcp.pack.observe

# METADATA
# description: The grants' decision, with the approval that every rule and the grant itself ask for.
verdict := _asking(_combined) if {
	count(_of_rules) > 0
	true in {observe.verdict.allow, object.get(observe.verdict, "confirm", false)}
} else := _asking(once) if {
	# Deny rules and classification can't judge such a command, so a person must see each one.
	denies.unseen
	once := object.remove(observe.verdict.approval, ["lasts"])
} else := observe.verdict

# A plain union would merge the two approvals, and keep the grant's `lasts`.
_asking(approval) := object.union(object.remove(observe.verdict, ["approval"]), {"approval": approval})

_of_rules := [rule.approval | some rule in denies.fired]

_asked := array.concat(_of_rules, [approval | approval := observe.verdict.approval])

# One person answers for all of them, so they need a role from each list, within the shortest time,
# and for this call alone.
_combined := _asked[0] if {
	count(_asked) == 1
} else := {
	"roles": _asked[0].roles,
	"and_roles": sort({approval.roles | some approval in _asked} - {_asked[0].roles}),
	"expires": min({[_milliseconds(span), span] | some span in _spans})[1],
}

_spans contains object.get(approval, "expires", "1h") if some approval in _asked

_milliseconds(span) := to_number(digits) * _unit[trim_prefix(span, digits)] if digits := trim_right(span, "msdhw")

_unit := {"ms": 1, "s": 1000, "m": 60000, "h": 3600000, "d": 86400000, "w": 604800000}
