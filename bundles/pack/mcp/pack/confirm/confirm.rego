# METADATA
# description: Grants under which the person at the keyboard must agree.
package mcp.pack.confirm

import data.mcp.pack.sandbox
import data.mcp.pack.targets

# METADATA
# scope: document
# description: Whether the grant asks the person about this call.
needed(grant) if grant.confirm

# Git runs what a repository's settings and hooks name, and these may be the agent's work.
needed(grant) if {
	input.environment.sandbox.untrustedRepository
	_leaves_sandbox(grant)
}

_leaves_sandbox(grant) if grant.sandbox == "exempt"

# An ordinary grant may list the same commands, to cover them beside others.
_leaves_sandbox(grant) if {
	count(sandbox.let_out) > 0
	not _approves_each_call(grant)
	not grant.sandbox
}

_approves_each_call(grant) if {
	grant.approval
	not grant.approval.lasts
}

# METADATA
# description: What the person is told before they answer.
reason(grant) := {
	"code": "confirm_required",
	"message": concat(" ", array.concat(["The grant", grant.id, "needs you to confirm this call."], _risks(grant))),
}

_risks(grant) := [
	"This runs outside the sandbox, with your credentials.",
	"Git may run this repository's hooks, and so code that the agent wrote.",
] if {
	_leaves_sandbox(grant)
} else := ["This runs with no sandbox, so it can do all that you can."] if {
	targets.has_command
	not sandbox.encloses
} else := []
