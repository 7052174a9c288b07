# METADATA
# description: >-
#   `mode: observe`, which lets through a call that no grant is for. A grant that is for the call keeps all its
#   terms, and deny rules apply to the verdict as to any other.
package mcp.pack.observe

import data.mcp.pack.grants
import data.mcp.pack.rules
import data.mcp.pack.sensitivity

# METADATA
# description: The grants' decision, unless observing waives the need for one.
verdict := grants.verdict if {
	not _waivable
} else := _before({"code": "too_sensitive", "message": "This data is classified, so it needs a grant."}, false) if {
	sensitivity.exceeds(sensitivity.of_call, "internal")
} else := _before({"code": "observed", "message": concat("", ["Once enforced, the answer is ", _code, "."])}, true)

_code := grants.verdict.reasons[0].code

_waivable if {
	input.environment.observing
	_code in {"no_grant", "command_denied", "destination_denied", "statement_denied"}
	not _writes_what_is_closed
}

_writes_what_is_closed if {
	some target in input.targets
	some pattern in target.protected_by
	some grant in rules.grants
	pattern in grant.except_write_paths
}

_before(reason, allowed) := {"allow": allowed, "reasons": array.concat([reason], grants.verdict.reasons)}
