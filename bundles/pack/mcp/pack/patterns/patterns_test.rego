package mcp.pack.patterns_test

import data.mcp.pack.patterns

_call := {"subject": {"id": "u-1", "properties": {"star": "*", "up": ".."}}, "environment": {"home": "/home/u-1/"}}

_covers(pattern, path) if {
	patterns.covers(pattern, path) with input as _call
} else := false

test_covers[name] if {
	some name, [pattern, path, expected] in {
		"the root": ["/", "/a", true],
		"one segment": ["/srv/*/public", "/srv/a/public/b", true],
		"two segments": ["/srv/*/public", "/srv/a/b/public", false],
		"a longer name": ["/srv/*/public", "/srv/a/public-old", false],
		"the folder above": ["/*", "/", false],
		"any depth": ["/srv/**/*.md", "/srv/a/b/c.md", true],
		"no depth": ["/srv/**/*.md", "/srv/c.md", true],
		"a sibling": ["/srv/**/*.md", "/srv-old/c.md", false],
		"own folder": ["/home/{subject}/*", "/home/u-1/a", true],
		"a star in a value": ["/home/{subject.star}/*", "/home/u-2/a", false],
		"dots in a value": ["/home/{subject.up}", "/home", false],
		"a missing value": ["/home/{tenant}", "/home/u-1", false],
		"home": ["{home}/notes", "/home/u-1/notes/a", true],
		"beside home": ["{home}", "/home/u-10", false],
	}
	_covers(pattern, path) == expected
}
