package mcp.pack.commands_test

import data.mcp.pack.commands

_git := {"type": "command", "program": "/usr/bin/git", "args": ["push", "origin", "--force"]}

_sudo := {"type": "command", "program": "sudo", "args": ["rm", "a"], "mentions": ["sudo", "rm", "a"]}

test_other_words_match_in_order_only if {
	commands.named(["git push --force"]) with input.targets as [_git]
	not commands.named(["git --force push"]) with input.targets as [_git]
	not commands.named(["git push --f"]) with input.targets as [_git]
}

test_a_program_is_found_behind_one_that_runs_it if {
	commands.named(["rm"]) with input.targets as [_sudo]
	not commands.named(["push"]) with input.targets as [_git]
}

test_a_described_program_matches_by_its_subcommand_and_options[entry] if {
	target := {
		"type": "command", "program": "git", "args": ["stash", "push", "-qu", "-mtext"], "described": "git stash push",
		"subcommand": ["stash", "push"], "options": ["-q", "-u", "--include-untracked", "-m"],
	}
	some entry, expected in {
		"git stash -uq": true,
		"git stash push --include-untracked": true,
		"git stash -m text": true,
		"git stash -mtext": true,
		"git stash --all=x": false,
		"git push": false,
	}
	[true | commands.named([entry])] == [true | expected] with input.targets as [target]
}

test_unreadable if {
	commands.unreadable with input.targets as [{"type": "command", "unreadable": true}]
	not commands.unreadable with input.targets as [_git]
}
