# METADATA
# description: >-
#   Whether a grant covers a target, which the service has already parsed and normalized. Each type of target has
#   a file in this package, and a case of `gap` below. The cases stay in one file, because OPA compiles a rule
#   that spans files in a random order, and the bundle's digest would change with every build.
package mcp.pack.targets

# METADATA
# scope: document
# description: >-
#   Why the grant does not cover the target; undefined if it does. The text reaches the model, so it names
#   the argument and nothing from the settings.
gap(_, target) := _no("no_grant", "does not cover the target", target) if not _known_type(target)

gap(grant, target) := _command_gap(grant, target) if target.type == "command"

gap(grant, target) := _email_gap(grant, target) if target.type == "email"

gap(grant, target) := _file_gap(grant, target) if target.type == "file"

gap(grant, target) := _sql_gap(grant, target) if target.type == "sql"

gap(grant, target) := _url_gap(grant, target) if target.type == "url"

# METADATA
# description: Whether the call runs a command.
has_command if {
	some target in input.targets
	target.type == "command"
}

# No grant is needed for a tenant: the package `tenants` checks it.
_known_type(target) if target.type in {"command", "email", "file", "sql", "tenant", "url"}

# A target that a command names is known to the model by its word.
_no(code, text, target) := {"code": "command_denied", "text": concat(": ", [text, target.word])} if {
	target.via == "command"
} else := {"code": code, "text": concat(" in ", [text, object.get(target, "from", "the call")])}
