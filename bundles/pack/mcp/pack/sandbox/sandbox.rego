# METADATA
# description: >-
#   Grants with `sandbox: required`: the sandbox that one asks for, and whether the call's is as strict.
#   The enforcer sets its sandbox up from `required`, so patterns are compared as text.
package mcp.pack.sandbox

import data.mcp.pack.patterns
import data.mcp.pack.rules
import data.mcp.pack.sensitivity

# METADATA
# description: The sandbox for the subject's first such grant. A union of several grants would meet none of them.
# entrypoint: true
required := {"grant": grant.id, "sandbox": {
	"writable": [patterns.filled(pattern) | some pattern in grant.write_paths],
	"readOnly": _read_only(grant),
	"unreadable": _unreadable(grant),
	"hosts": object.get(grant, "hosts", []),
	"outside": sort(_exempt_commands),
}} if {
	grant := [candidate | some candidate in rules.grants; candidate.sandbox == "required"][0]
}

_exempt_commands contains trim_suffix(entry, " ...") if {
	some grant in rules.grants
	grant.sandbox == "exempt"
	some entry in grant.commands
}

_read_only(grant) := [_closed(pattern) | some pattern in grant.except_write_paths]

_closed(pattern) := filled if {
	filled := patterns.filled(pattern)
} else := patterns.starred(pattern)

# In classification, a placeholder stands for any name.
_unreadable(grant) := [{"paths": paths, "except": object.get(rule, "except", [])} |
	some rule in rules.classification
	sensitivity.exceeds(rule.sensitivity, sensitivity.ceiling(grant))
	paths := [patterns.starred(pattern) | some pattern in rule.paths]
	count(paths) > 0
]

_given := input.environment.sandbox

# METADATA
# description: How the call's sandbox is less strict than the grant; undefined if it is not.
fault(grant) := "this command would have none" if {
	not _given
} else := "this one can write where the grant can't" if {
	some folder in _given.writable
	not _may_write(grant, folder)
} else := "this one can write what the grant keeps closed" if {
	some pattern in _read_only(grant)
	not pattern in object.get(_given, "readOnly", [])
} else := "this one can reach a host that the grant can't" if {
	some host in _given.hosts
	not host in object.get(grant, "hosts", [])
} else := "this one can read what is classified above the grant" if {
	some rule in _unreadable(grant)
	some pattern in rule.paths
	not _hides(pattern, rule.except)
}

_may_write(grant, folder) if {
	not ".." in split(folder, "/")
	some pattern in grant.write_paths
	patterns.covers(pattern, _absolute(folder))
}

_absolute(folder) := folder if {
	startswith(folder, "/")
} else := concat("", [trim_suffix(input.environment.home, "/"), trim_prefix(folder, "{home}")]) if {
	startswith(folder, "{home}")
}

_hides(pattern, exceptions) if {
	some hidden in _given.unreadable
	pattern in hidden.paths
	every exception in object.get(hidden, "except", []) {
		exception in exceptions
	}
}

# METADATA
# description: >-
#   The entries of the sandbox's `outside` that the call runs. The enforcer's list counts and not today's
#   grants, since the agent's settings may be older than the policy.
let_out contains entry if {
	some entry in _given.outside
	[program, rest] := _program_and_rest(entry)
	some target in input.targets
	target.type == "command"
	some args in array.concat(_runs(target, program), _subcommand(target, program))
	array.slice(args, 0, count(rest)) == rest
}

_program_and_rest(entry) := [patterns.base_name(words[0]), array.slice(words, 1, count(words))] if {
	words := split(entry, " ")
}

# Options before a subcommand, as in `git -C app push`, must not make a push pass for local work.
_subcommand(target, program) := [target.subcommand | patterns.base_name(target.program) == program]

# The words after the program. Where the target may run another command, the program can stand anywhere in it.
_runs(target, program) := found if {
	target.mentions
	words := [word | some word in target.mentions; word != ""]
	found := [array.slice(words, at + 1, count(words)) | some at, word in words; patterns.base_name(word) == program]
} else := [target.args] if {
	patterns.base_name(target.program) == program
}

# METADATA
# description: Whether all of the call runs in a sandbox, however strict.
encloses if {
	_given
	count(let_out) == 0
}
