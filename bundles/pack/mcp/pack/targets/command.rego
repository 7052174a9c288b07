# Simple commands, by a grant's `commands`. The files and URLs that they name are targets of their own.
package mcp.pack.targets

_command_gap(grant, target) := {"code": "command_denied", "text": _command_fault(grant, target)} if {
	not _command_granted(grant, target)
}

_command_granted(grant, target) if {
	target.described in grant.commands
} else if {
	# `git stash` covers `git stash pop`, but `git` alone covers no subcommand.
	some entry in grant.commands
	contains(entry, " ")
	startswith(target.described, concat("", [entry, " "]))
} else if {
	"*" in grant.commands
} else if {
	target.wrapper
	grant.commands
} else if {
	not target.fault
	words := array.concat([target.program], target.args)
	some entry in grant.commands
	_entry_admits(_entry_words(entry, target), words)
}

_entry_admits(listed, words) if {
	listed == words
} else if {
	last := count(listed) - 1
	listed[last] == "..."
	array.slice(listed, 0, last) == array.slice(words, 0, last)
}

# A relative program becomes absolute, as the target's is. Undefined if there is nothing to resolve it against.
_entry_words(entry, target) := words if {
	words := split(entry, " ")
	indexof(words[0], "/") < 1
} else := array.concat([program], array.slice(words, 1, count(words))) if {
	words := split(entry, " ")
	program := concat("/", [trim_suffix(target.base, "/"), trim_prefix(words[0], "./")])
}

# It quotes the command as far as the first word that no entry has.
_command_fault(grant, target) := fault if {
	fault := target.fault
} else := concat("", [`does not cover the command "`, substring(concat(" ", quoted), 0, 200), `"`]) if {
	words := array.concat([target.program], target.args)
	shared := {n |
		some entry in grant.commands
		listed := _entry_words(entry, target)
		some n in numbers.range(1, count(listed))
		array.slice(listed, 0, n) == array.slice(words, 0, n)
	}
	quoted := array.slice(words, 0, max(shared | {0}) + 1)
}

# A grant for any command limits the files and URLs that one names only by the keys that it has.
_any_command(grant, target) if {
	target.via == "command"
	"*" in grant.commands
}
