package mcp.pack.sandbox_test

import data.mcp.pack.confirm
import data.mcp.pack.grants
import data.mcp.pack.sandbox

_for_developers := {"roles": ["developer"], "capabilities": ["shell"]}

_settings := {
	"grants": [object.union(_for_developers, grant) |
		some grant in [
			{
				"id": "inside", "sandbox": "required", "commands": ["*"], "hosts": ["a.example"],
				"write_paths": ["{home}/work", "/srv/{tenant}"], "except_write_paths": ["/**/.git", "/srv/{tenant}"],
			},
			{"id": "push", "sandbox": "exempt", "confirm": true, "commands": ["git push ..."]},
			{"id": "view", "sandbox": "exempt", "commands": ["gh"]},
			{"id": "asked", "confirm": true, "commands": ["make"]},
		]
	],
	"classification": [{"paths": ["/**/.env*"], "except": ["/**/.env.example"], "sensitivity": "critical"}],
}

_call := {"subject": {"id": "u", "roles": ["developer"]}, "action": {"capability": "shell"}}

_sandbox := {
	"writable": ["{home}/work"],
	"readOnly": ["/**/.git", "/srv/*"],
	"unreadable": [{"paths": ["/**/.env*"], "except": ["/**/.env.example"]}],
	"hosts": ["a.example"],
	"outside": ["gh", "git push"],
}

_command(program, args) := {"type": "command", "program": program, "args": args}

_codes(targets, environment, level) := [reason.code | some reason in verdict.reasons] if {
	call := object.union(_call, {
		"targets": targets,
		"resource": {"sensitivity": level},
		"environment": object.union({"home": "/h"}, environment),
	})
	verdict := grants.verdict with input as call with data.octroi as _settings
}

test_the_first_grant_that_requires_one_describes_it if {
	sandbox.required == {"grant": "inside", "sandbox": _sandbox} with input as _call with data.octroi as _settings
}

test_a_sandbox_must_be_as_strict[name] if {
	some name, [change, code] in {
		"the same": [{}, "granted"],
		"stricter": [{"writable": ["/h/work/app"], "hosts": []}, "granted"],
		"writes more": [{"writable": ["/h"]}, "no_sandbox"],
		"closes less": [{"readOnly": []}, "no_sandbox"],
		"reaches more": [{"hosts": ["b.example"]}, "no_sandbox"],
		"reads more": [{"unreadable": [{"paths": ["/**/.env*"], "except": ["/**/.env"]}]}, "no_sandbox"],
		"lets it out": [{"outside": ["cc"]}, "outside_sandbox"],
	}
	_codes([_command("cc", [])], {"sandbox": object.union(_sandbox, change)}, "internal") == [code]
}

test_who_is_asked[name] if {
	asking := {"sandbox": _sandbox, "canConfirm": true}
	untrusted := object.union(asking, {"sandbox": {"untrustedRepository": true}})
	wrapped := object.union(_command("sh", []), {"mentions": ["sh", "-c", "git", "", "push"]})
	some name, [targets, environment, codes] in {
		"in the sandbox": [[_command("make", [])], asking, ["granted"]],
		"with none": [[_command("make", [])], {"canConfirm": true}, ["confirm_required", "no_sandbox"]],
		"with none, and nobody to ask": [[_command("make", [])], {}, ["no_sandbox"]],
		"let out": [[_command("git", ["push"])], asking, ["confirm_required"]],
		"let out, and nobody to ask": [[_command("git", ["push"])], {"sandbox": _sandbox}, ["cannot_confirm"]],
		"let out in the agent's repository": [[_command("gh", [])], untrusted, ["confirm_required"]],
		"another subcommand": [[_command("git", ["stash", "push"])], asking, ["granted"]],
		"let out inside another command": [[wrapped], asking, ["outside_sandbox"]],
	}
	_codes(targets, environment, "internal") == codes
}

test_an_ordinary_grant_asks_too_before_a_command_is_let_out_in_the_agents_repository if {
	environment := {"sandbox": object.union(_sandbox, {"untrustedRepository": true})}
	grant := {"commands": ["gh", "ls"]}
	confirm.needed(grant) with input as {"targets": [_command("gh", [])], "environment": environment}
	not confirm.needed(grant) with input as {"targets": [_command("ls", [])], "environment": environment}
}

test_only_what_a_command_names_counts[name] if {
	folder := {"type": "file", "via": "command", "word": ".", "path": "/a", "access": "read", "sensitivity": "critical"}
	some name, [facts, code] in {
		"below it": [{"named_sensitivity": "internal"}, "granted"],
		"itself": [{}, "too_sensitive"],
	}
	_codes([_command("rg", []), object.union(folder, facts)], {"sandbox": _sandbox}, "critical") == [code]
}

test_a_call_with_no_command_is_not_covered if {
	settings := {"grants": [_settings.grants[0]]}
	call := object.union(_call, {"environment": {"sandbox": _sandbox, "home": "/h"}})
	grants.verdict.reasons[0].code == "no_grant" with input as call with data.octroi as settings
}
