# METADATA
# description: >-
#   Whether a grant covers a target, which the service has already parsed and normalized. Each type of target has
#   a file in this package, which adds its name to `_types` and its case to `gap`.
package mcp.pack.targets

# METADATA
# scope: document
# description: >-
#   Why the grant does not cover the target; undefined if it does. The text reaches the model, so it names
#   the argument and nothing from the settings.
gap(_, target) := _no("no_grant", "does not cover the target", target) if not _known_type(target)

_known_type(target) if target.type in _types

# No grant is needed for a tenant: the package `tenants` checks it.
_types contains "tenant"

# A target that a command names is known to the model by its word.
_no(code, text, target) := {"code": "command_denied", "text": concat(": ", [text, target.word])} if {
	target.via == "command"
} else := {"code": code, "text": concat(" in ", [text, object.get(target, "from", "the call")])}
