# METADATA
# description: The `commands` of a deny rule.
package mcp.pack.commands

import data.mcp.pack.patterns

# METADATA
# description: >-
#   Whether the call runs the program of one of the entries, with the entry's other words. A described program is
#   matched by its subcommand and by its options in any spelling, and any other by its words in order.
named(entries) if {
	some target in input.targets
	target.type == "command"
	some entry in entries
	listed := split(trim_suffix(entry, " ..."), " ")
	some run in _runs(target, patterns.base_name(listed[0]))
	_matches(array.slice(listed, 1, count(listed)), run, target)
}

# METADATA
# description: Whether the call holds a command that could do anything.
unreadable if {
	some target in input.targets
	target.unreadable
}

# The target's own command. If it may run another, the program can also stand anywhere in its words.
_runs(target, name) := array.concat(own, mentioned) if {
	own := [object.filter(target, ["args", "subcommand"]) | patterns.base_name(target.program) == name]
	mentioned := [{"args": array.slice(words, first + 1, count(words))} |
		words := target.mentions
		first := min({position | some position, word in words; position > 0; patterns.base_name(word) == name})
	]
}

_matches(wanted, run, target) if {
	not target.options
	_in_order(wanted, run.args)
}

_matches(wanted, run, target) if {
	target.options
	words := [part | some word in wanted; some part in _without_equals(word)]
	options := [word | some word in words; regex.match(`^--?[^-]`, word)]
	_in_order([word | some word in words; not word in options], run.args)
	every option in options {
		_has_option(target, option)
	}

	# `git push` is not `git stash push`.
	subcommand := object.get(run, "subcommand", [])
	shared := min({count(words), count(subcommand)} | {position | some position, word in words; word in options})
	array.slice(words, 0, shared) == array.slice(subcommand, 0, shared)
}

_without_equals(word) := split(word, "=") if {
	startswith(word, "--")
} else := [word]

_has_option(target, option) if {
	option in target.options
} else if {
	not startswith(option, "--")
	every letter in split(trim_prefix(option, "-"), "") {
		concat("", ["-", letter]) in target.options
	}
} else if {
	# The description lacks the option, or a value is attached to it.
	some word in array.concat(target.args, object.get(target, "mentions", []))
	option in {word, split(word, "=")[0]}
	_may_be_option(target, word)
}

_may_be_option(target, word) if {
	not target.described
} else if {
	substring(word, 0, 2) in target.options
} else if {
	regex.match(`^-\d+$`, word)
}

# A word also counts as the value at the end of an option, as in -XPOST.
_in_order(wanted, words) if {
	count(wanted) == 0
} else if {
	text := concat("\n", ["", concat("\n", words), ""])
	contains(text, concat("", [wanted[0], "\n"]))
	start := `(?:-\w+|--[\w-]+=)?\Q`
	regex.match(concat("", [`(?s)\n`, start, concat(concat("", [`\E\n(?:.*\n)?`, start]), wanted), `\E\n`]), text)
}
