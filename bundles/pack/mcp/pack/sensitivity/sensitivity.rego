# METADATA
# description: Levels of sensitivity, and whether a grant reaches the call's.
package mcp.pack.sensitivity

# METADATA
# description: The highest level that the grant reaches.
ceiling(grant) := object.get(grant, "max_sensitivity", "internal")

# METADATA
# description: Whether a level is above the limit. One that is not known is.
exceeds(level, limit) if {
	level != limit
	not _below(level, limit)
}

_below(level, limit) if _rank[level] < _rank[limit]

_rank := {"public": 0, "internal": 1, "confidential": 2, "critical": 3}

# METADATA
# scope: document
# description: The highest level of all that the call could reach.
default of_call := "internal"

of_call := input.resource.sensitivity

# METADATA
# description: Why the grant does not reach the call's data; undefined if it does.
gap(grant) := concat(": ", array.concat(["does not reach data as sensitive as this"], array.slice(words, 0, 1))) if {
	limit := ceiling(grant)
	exceeds(of_call, limit)
	above := [target | some target in input.targets; exceeds(_counted(grant, target), limit)]
	not _left_to_sandbox(grant, above)
	words := [target.word | some target in above]
}

# METADATA
# description: What to tell the model if only names below a folder are above the grant; undefined otherwise.
closed_below(grant) := concat("", [words[0], above[0].below, ", which is closed to you. ", words[1]]) if {
	above := [target | some target in input.targets; exceeds(_counted(grant, target), ceiling(grant))]
	every target in above {
		target.below
	}
	words := _wording(object.get(above[0], "access", input.action.kind))
}

# METADATA
# description: What to tell the model if only a statement's columns are above the grant; undefined otherwise.
closed_columns(grant) := message if {
	limit := ceiling(grant)
	above := [target | some target in input.targets; exceeds(target.sensitivity, limit)]
	every target in above {
		_rank[target.tables_sensitivity] <= _rank[limit]
	}
	names := {name | some target in above; some name, level in target.columns; exceeds(level, limit)}
	count(names) > 0
	message := concat("", ["This statement could use a column that is closed to you: ", concat(", ", names), ". ", _cure])
}

_cure := concat(" ", [
	"Name only the other columns that you need, each with its table, as in t.id.",
	"Use no *, whole row, natural join, list of column aliases or INSERT without a list of columns. count(*) is fine.",
])

_wording(access) := ["This search would read ", "Search a narrower folder."] if {
	access == "read"
} else := ["This call would reach ", "Name a narrower folder."]

# A sandbox answers for what lies below a folder, or behind a wildcard.
_counted(grant, target) := target.named_sensitivity if {
	grant.sandbox == "required"
} else := target.sensitivity

_left_to_sandbox(grant, []) if {
	grant.sandbox == "required"
	some target in input.targets
	target.sensitivity == of_call
}
