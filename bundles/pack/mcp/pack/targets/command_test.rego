package mcp.pack.targets_test

import data.mcp.pack.targets

test_command[name] if {
	some name, [entry, facts, expected] in {
		"described": ["git diff", {"program": "git", "args": ["diff", "-w"], "described": "git diff"}, "covered"],
		"exact words": ["npm test", {}, "covered"],
		"one more word": ["npm test", {"args": ["test", "-u"]}, "command_denied"],
		"further words": ["npm test ...", {"args": ["test", "-u"]}, "covered"],
		"a fault": ["npm test ...", {"fault": "cannot read it"}, "command_denied"],
		"any command": ["*", {"fault": "cannot read it"}, "covered"],
		"a wrapper": ["ls", {"program": "timeout", "wrapper": true}, "covered"],
		"relative": ["./lint test", {"program": "/srv/lint", "base": "/srv"}, "covered"],
		"relative, elsewhere": ["./lint test", {"program": "/srv/a/lint", "base": "/srv"}, "command_denied"],
	}
	target := object.union({"type": "command", "program": "npm", "args": ["test"]}, facts)
	_outcome({"commands": [entry]}, target) == expected
}

test_a_denial_quotes_a_command_up_to_the_word_at_fault if {
	target := {"type": "command", "program": "npm", "args": ["publish", "--tag", "a"]}
	targets.gap({"commands": ["npm test"]}, target).text == `does not cover the command "npm publish"`
}

test_a_grant_for_any_command_is_limited_only_by_its_own_keys[name] if {
	file := {"type": "file", "path": "/etc/a", "access": "write"}
	url := {"type": "url", "scheme": "https", "host": "a.example", "port": 443, "address": "name"}
	some name, [keys, target, expected] in {
		"file": [{}, file, "covered"],
		"file, with paths": [{"paths": ["/srv"]}, file, "command_denied"],
		"URL": [{}, url, "covered"],
		"URL, with hosts": [{"hosts": ["b.example"]}, url, "command_denied"],
	}
	_outcome(object.union({"commands": ["*"]}, keys), object.union(target, {"via": "command", "word": "a"})) == expected
}
