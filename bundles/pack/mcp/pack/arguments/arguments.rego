# METADATA
# description: Finds arguments by JSON Pointer, where the segment `*` is every element of a list.
package mcp.pack.arguments

# METADATA
# description: >-
#   The value at each place that the pointer names, with null for one that is missing. Undefined if a `*`
#   meets something other than a list.
at(pointer) := [object.get(_arguments, name, null)] if {
	["", name] = split(pointer, "/")
	name != "*"
	not contains(name, "~")
} else := values if {
	keys := [replace(replace(token, "~1", "/"), "~0", "~") | some token in split(substring(pointer, 1, -1), "/")]
	stars := [position | some position, key in keys; key == "*"]
	starts := array.concat([0], [(position + 1) | some position in stars])
	runs := [array.slice(keys, starts[n], end) | some n, end in array.concat(stars, [count(keys)])]

	# Rego has no recursion, so the settings allow three stars in a pointer.
	count(runs) <= 4
	values := _past_star(_past_star(_past_star([_inside(_arguments, runs[0])], runs, 1), runs, 2), runs, 3)
}

default _arguments := {}

_arguments := input.action.arguments

_past_star(lists, runs, n) := lists if {
	n >= count(runs)
} else := [_inside(element, runs[n]) | some list in lists; some element in _elements(list)] if {
	every list in lists {
		_elements(list)
	}
}

# In an object, `*` is the member of that name.
_elements(list) := [null] if {
	list in {null, []}
} else := list if {
	is_array(list)
} else := [list["*"]]

_inside(root, keys) := value if {
	some path in [keys, [_as_index(key) | some key in keys]]
	value := object.get({"root": root}, array.concat(["root"], path), null)
	value != null
} else := null

_as_index(key) := 0 if {
	key == "0"
} else := to_number(key) if {
	substring(key, 0, 1) in split("1 2 3 4 5 6 7 8 9", " ")
	trim(key, "0123456789") == ""
} else := key
