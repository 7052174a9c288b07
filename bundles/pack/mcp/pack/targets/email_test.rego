package mcp.pack.targets_test

test_email[name] if {
	some name, [recipients, expected] in {
		"address": [["Ana@Mail.Acme.example"], "covered"],
		"domain": [["*@mail.acme.example"], "covered"],
		"anyone": [["*"], "covered"],
		"parent domain": [["*@acme.example"], "destination_denied"],
		"end of the domain": [["*@il.acme.example"], "destination_denied"],
		"end of the address": [["na@mail.acme.example"], "destination_denied"],
		"none": [[], "destination_denied"],
	}
	target := {"type": "email", "address": "ana@mail.acme.example", "domain": "mail.acme.example"}
	_outcome({"recipients": recipients}, target) == expected
}
