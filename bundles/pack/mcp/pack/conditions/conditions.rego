# METADATA
# description: >-
#   Conditions on arguments (`when`). A value that is missing or of the wrong type is neither met nor surely
#   unmet, so it fails a grant and fires a deny rule. So does a placeholder that has no value.
#   Unless `ignore_case` says otherwise, a test that forbids ignores letter case, and one that permits does not.
package mcp.pack.conditions

import data.mcp.pack.arguments
import data.mcp.pack.patterns

# METADATA
# description: Whether the argument, or every element of it, passes every test of the condition.
met(pointer, condition) if {
	values := _values(pointer, condition)
	every value in values {
		not _in_doubt(value, condition)
		not _fails(value, condition, "grant")
		_passes_regex(value, condition)
	}
}

# METADATA
# description: Whether the argument, or every element of it, is of the right type and fails a test.
surely_unmet(pointer, condition) if {
	values := _values(pointer, condition)
	every value in values {
		not _in_doubt(value, condition)
		_surely_fails(value, condition)
	}
}

_values(pointer, condition) := [value | some argument in given; some value in _as_list(argument)] if {
	found := arguments.at(pointer)
	given := [argument | some argument in found; not _missing(argument)]
	_enough(given, found, condition)
}

_missing(null)

# An empty list counts as missing: to many tools it means "all".
_missing([])

_enough(given, found, _) if count(given) == count(found)

_enough(_, _, condition) if condition.optional

_as_list(value) := value if {
	is_array(value)
} else := [value]

_in_doubt(value, condition) if {
	some test, operand in condition
	not test in {"ignore_case", "optional"}
	not _can_test(value, test, _as_list(operand))
}

_can_test(value, test, samples) if {
	_like(value, samples)
	every sample in samples {
		_usable(test, sample)
	}
}

_like(value, samples) if {
	some sample in samples
	type_name(sample) == type_name(value)
}

_usable(test, _) if test in {"min", "max", "regex"}

_usable(test, sample) if {
	test in {"in", "not_in"}
	patterns.filled_item(sample) != null
}

_usable(test, sample) if {
	test in {"glob", "not_glob"}
	patterns.filled(sample)
}

_passes_regex(_, condition) if not condition.regex

_passes_regex(value, condition) if _matches_regex(value, condition, "grant")

_surely_fails(value, condition) if _fails(value, condition, "deny")

_surely_fails(value, condition) if _matches_regex(value, condition, "deny") == false

_fails(value, condition, rule) if {
	allowed := condition["in"]
	not _listed(value, allowed, _ignores_case(condition, rule == "deny"))
}

_fails(value, condition, rule) if _listed(value, condition.not_in, _ignores_case(condition, rule == "grant"))

_fails(value, condition, _) if value < condition.min

_fails(value, condition, _) if value > condition.max

_fails(value, condition, rule) if {
	globs := condition.glob
	not _matches_any(value, globs, _ignores_case(condition, rule == "deny"))
}

_fails(value, condition, rule) if _matches_any(value, condition.not_glob, _ignores_case(condition, rule == "grant"))

# Undefined if the expression does not compile.
# For a deny rule, `.` also matches a line break, so that a second line does not slip past it.
_matches_regex(value, condition, rule) := regex.match(pattern, value) if {
	line_flag := {"deny": "(?s)", "grant": ""}[rule]
	case_flag := {true: "(?i)", false: ""}[_ignores_case(condition, rule == "deny")]
	pattern := concat("", [line_flag, case_flag, `\A(?:`, condition.regex, `)\z`])
}

_ignores_case(condition, forbids) := object.get(condition, "ignore_case", forbids)

_listed(value, items, ignore_case) if {
	folded := patterns.fold(value, ignore_case)
	some item in items
	patterns.fold(patterns.filled_item(item), ignore_case) == folded
}

_matches_any(value, globs, ignore_case) if {
	some pattern in _as_list(globs)
	patterns.matches(value, pattern, ignore_case)
}
