# METADATA
# description: >-
#   Conditions on arguments (`when`). A value that is missing or of the wrong type is neither met nor surely
#   unmet, so it fails a grant and fires a deny rule.
package mcp.pack.conditions

# METADATA
# description: Whether the argument, or every element of it, passes every test of the condition.
met(pointer, condition) if {
	values := _values(pointer)
	every value in values {
		not _mistyped(value, condition)
		not _fails(value, condition)
	}
}

# METADATA
# description: Whether the argument, or every element of it, is of the right type and fails a test.
surely_unmet(pointer, condition) if {
	values := _values(pointer)
	every value in values {
		not _mistyped(value, condition)
		_fails(value, condition)
	}
}

# An empty list counts as missing: to many tools it means "all".
_values(pointer) := values if {
	values := _as_list(_argument(pointer))
	count(values) > 0
}

_as_list(value) := value if {
	is_array(value)
} else := [value]

_argument(pointer) := input.action.arguments[name] if {
	["", name] = split(pointer, "/")
	not contains(name, "~")
} else := value if {
	keys := [replace(replace(token, "~1", "/"), "~0", "~") | some token in split(substring(pointer, 1, -1), "/")]
	some path in [keys, [_as_index(key) | some key in keys]]
	value := object.get(input.action.arguments, path, null)
	value != null
}

_as_index(key) := 0 if {
	key == "0"
} else := to_number(key) if {
	substring(key, 0, 1) in split("1 2 3 4 5 6 7 8 9", " ")
	trim(key, "0123456789") == ""
} else := key

_mistyped(value, condition) if _unlike(value, condition["in"])

_mistyped(value, condition) if _unlike(value, condition.not_in)

_mistyped(value, condition) if _unlike(value, [condition.min])

_mistyped(value, condition) if _unlike(value, [condition.max])

_mistyped(value, condition) if _unlike(value, _as_list(condition.glob))

_unlike(value, samples) if not _like(value, samples)

_like(value, samples) if {
	some sample in samples
	type_name(sample) == type_name(value)
}

_fails(value, condition) if {
	allowed := condition["in"]
	not _listed(value, allowed, condition)
}

_fails(value, condition) if _listed(value, condition.not_in, condition)

_fails(value, condition) if value < condition.min

_fails(value, condition) if value > condition.max

_fails(value, condition) if {
	patterns := _as_list(condition.glob)
	not _matches_any(value, patterns, condition)
}

_listed(value, items, condition) if {
	folded := _fold(value, condition)
	some item in items
	_fold(item, condition) == folded
}

_matches_any(value, patterns, condition) if {
	some pattern in patterns
	_matches(_fold(value, condition), _fold(pattern, condition))
}

_fold(value, condition) := lower(value) if {
	condition.ignore_case
	is_string(value)
} else := value

# glob.match answers differently in Wasm and in OPA, so it is not used. The usual globs need no regular
# expression either, which Wasm would compile anew for every decision.
_matches(text, pattern) := _fits(text, parts) if {
	not contains(pattern, "?")
	parts := split(pattern, "*")
	count(parts) <= 3
} else := regex.match(concat("", [`(?s)^\Q`, replace(replace(pattern, "*", `\E.*\Q`), "?", `\E.\Q`), `\E$`]), text)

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
