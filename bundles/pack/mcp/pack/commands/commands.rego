# METADATA
# description: The `commands` of a deny rule, which match loosely.
package mcp.pack.commands

import data.mcp.pack.patterns

# METADATA
# description: Whether the call runs the program of one of the entries, with the entry's other words in order after it.
named(entries) if {
	some target in input.targets
	target.type == "command"
	some entry in entries
	listed := split(trim_suffix(entry, " ..."), " ")
	some args in _runs(target, patterns.base_name(listed[0]))
	_in_order(array.slice(listed, 1, count(listed)), args)
}

# METADATA
# description: Whether the call holds a command that could do anything.
unreadable if {
	some target in input.targets
	target.unreadable
}

# The words after the program. Where the target may run another command, the program can stand anywhere in it.
_runs(target, name) := [array.slice(words, first + 1, count(words))] if {
	words := target.mentions
	first := min({position | some position, word in words; patterns.base_name(word) == name})
} else := [target.args] if {
	patterns.base_name(target.program) == name
}

_in_order(wanted, words) if {
	count(wanted) == 0
} else if {
	wanted[0] in words
	pattern := concat("", [`(?s)\n\Q`, concat(`\E\n(?:.*\n)?\Q`, wanted), `\E\n`])
	regex.match(pattern, concat("\n", ["", concat("\n", words), ""]))
}
