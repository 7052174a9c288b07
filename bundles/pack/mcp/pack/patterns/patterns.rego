# METADATA
# description: >-
#   Globs, path patterns and their placeholders. glob.match answers differently in Wasm and in OPA, so it is
#   not used. Wasm compiles a regular expression anew for every decision, so the usual patterns need none.
package mcp.pack.patterns

# METADATA
# description: Whether the path is a folder or file that the pattern names, or lies below one.
covers(pattern, path) := _covers(trim_suffix(pattern, "/"), trim_suffix(path, "/")) if {
	not startswith(pattern, "{home}")
} else := _covers(trim_suffix(trim_prefix(pattern, "{home}"), "/"), trim_prefix(path, home)) if {
	startswith(input.environment.home, "/")
	home := trim_suffix(input.environment.home, "/")
	_within(path, home)
}

default _covers(_, _) := false

_covers(pattern, path) if {
	not contains(pattern, "*")
	_within(path, filled(pattern))
}

_covers(pattern, path) if {
	contains(pattern, "*")
	startswith(concat("", [path, "/"]), filled(split(pattern, "*")[0]))
	quoted := replace(replace(pattern, "/**", `\E(?:/.+)?\Q`), "*", `\E[^/]*\Q`)
	regex.match(concat("", [`^\Q`, filled(quoted), `\E(?:/|$)`]), path)
}

_within(path, folder) if startswith(concat("", [path, "/"]), concat("", [folder, "/"]))

# METADATA
# description: >-
#   Whether the whole text matches a glob, where `*` is any text and `?` any one character. The caller
#   first checks, with `filled`, that the glob's placeholders have values.
matches(text, pattern, ignore_case) := _fits(fold(text, ignore_case), parts) if {
	not contains(pattern, "?")
	written := split(pattern, "*")
	count(written) <= 3
	parts := [fold(filled(part), ignore_case) | some part in written]
} else := regex.match(concat("", [`(?s)^\Q`, quoted, `\E$`]), fold(text, ignore_case)) if {
	quoted := concat(`\E.*\Q`, [_any_one(part, ignore_case) | some part in split(pattern, "*")])
}

_any_one(part, ignore_case) := concat(`\E.\Q`, [fold(filled(run), ignore_case) | some run in split(part, "?")])

# The parts are what stands around no star, one or two.
default _fits(_, _) := false

_fits(text, parts) if parts == [text]

_fits(text, parts) if {
	[prefix, suffix] = parts
	is_string(_between(text, prefix, suffix))
}

_fits(text, parts) if {
	[prefix, middle, suffix] = parts
	contains(_between(text, prefix, suffix), middle)
}

_between(text, prefix, suffix) := trim_suffix(rest, suffix) if {
	startswith(text, prefix)
	rest := trim_prefix(text, prefix)
	endswith(rest, suffix)
}

# METADATA
# description: A program's name without its folder, in lower case, since some disks ignore case.
base_name(program) := lower(parts[count(parts) - 1]) if parts := split(program, "/")

# METADATA
# description: Text in lower case, if case is to be ignored. Any other value stays as it is.
fold(value, ignore_case) := lower(value) if {
	ignore_case == true
	is_string(value)
} else := value

# METADATA
# description: >-
#   The text with each placeholder's value in its place. Undefined if one is missing, or if it could
#   reach outside its segment.
filled(text) := text if {
	not contains(text, "{")
} else := concat("", array.concat([pieces[0]], rest)) if {
	pieces := split(text, "{")
	rest := [_filled_piece(piece) | some position, piece in pieces; position > 0]
	count(rest) == count(pieces) - 1
}

# METADATA
# description: The pattern with `*` in place of each placeholder.
starred(pattern) := concat("", array.concat([pieces[0]], rest)) if {
	pieces := split(pattern, "{")
	rest := [_starred_piece(piece) | some position, piece in pieces; position > 0]
}

_starred_piece(piece) := concat("", ["*", trim_prefix(piece, concat("", [name, "}"]))]) if {
	name := _name(piece)
} else := concat("", ["{", piece])

# METADATA
# description: As `filled`, for an item of a list. A placeholder that stands alone may have any text as its value.
filled_item(item) := item if {
	not _has_brace(item)
} else := _value(name) if {
	name := _name(trim_prefix(item, "{"))
	item == concat("", ["{", name, "}"])
} else := filled(item)

_has_brace(item) if {
	is_string(item)
	contains(item, "{")
}

# A piece is the text from one opening brace to the next.
_filled_piece(piece) := concat("", ["{", piece]) if {
	not _name(piece)
} else := concat("", [value, trim_prefix(piece, concat("", [name, "}"]))]) if {
	name := _name(piece)
	value := _value(name)
	not value in {".", ".."}

	# A backslash or a NUL could end the quoted part of a regular expression.
	every character in ["/", `\`, "\u0000"] {
		not contains(value, character)
	}
}

_name(piece) := name if {
	contains(piece, "}")
	name := split(piece, "}")[0]
	_is_placeholder(name)
}

_is_placeholder(name) if name in {"tenant", "subject"}

_is_placeholder(name) if startswith(name, "subject.")

_value(name) := value if {
	value := _fact(name)
	is_string(value)
	value != ""
}

_fact("tenant") := input.subject.tenant

_fact("subject") := input.subject.id

_fact(name) := input.subject.properties[trim_prefix(name, "subject.")] if startswith(name, "subject.")
