package mcp.pack.hours_test

import data.mcp.pack.hours

_office := {"zone": "Europe/Paris", "days": ["mon", "Friday"], "from": "08:09", "to": "17:00"}

_night := {"zone": "UTC", "days": ["sun"], "from": "22:00", "to": "6:00"}

test_open[name] if {
	some name, [opening, moment] in {
		"first minute, in winter": [_office, "2026-01-05T07:09:00Z"],
		"first minute, in summer": [_office, "2026-07-03T06:09:00Z"],
		"last moment": [_office, "2026-01-05T15:59:59.999Z"],
		"before midnight": [_night, "2026-01-04T22:00:00Z"],
		"after midnight": [_night, "2026-01-05T05:59:00Z"],
		"no limits": [{"zone": "UTC"}, "2026-01-05T23:59:00Z"],
	}
	hours.open(opening) with input as {"environment": {"time": moment}}
}

test_closed[name] if {
	some name, [opening, moment] in {
		"too early": [_office, "2026-01-05T07:08:00Z"],
		"closing time": [_office, "2026-07-03T15:00:00Z"],
		"another day": [_office, "2026-01-06T10:00:00Z"],
		"the night of another day": [_night, "2026-01-04T05:00:00Z"],
		"between nights": [_night, "2026-01-05T06:00:00Z"],
		"no time": [{"zone": "UTC"}, null],
	}
	not hours.open(opening) with input as {"environment": {"time": moment}}
}
