# METADATA
# description: Opening hours, by the wall clock of a time zone.
package mcp.pack.hours

# METADATA
# description: >-
#   Whether the call's time falls within the hours. It is read from the input, so that a recorded input
#   gets the same answer from `opa eval` on any later day.
open(hours) if {
	now := [time.parse_rfc3339_ns(input.environment.time), hours.zone]
	[hour, minute, _] := time.clock(now)
	from := _minutes(object.get(hours, "from", "00:00"))
	to := _minutes(object.get(hours, "to", "24:00"))
	_opened_on_listed_day(hours, now, _days_since_opening((hour * 60) + minute, from, to))
}

_minutes(text) := (_number(hour) * 60) + _number(minute) if [hour, minute] := split(text, ":")

# A JSON number has no leading zero.
_number(digits) := to_number(concat("", ["1", digits])) - 100 if {
	count(digits) == 2
} else := to_number(digits)

# Undefined when closed. Hours that cross midnight belong to the day on which they open.
_days_since_opening(minute, from, to) := 0 if {
	from <= minute
	minute < to
} else := 0 if {
	to < from
	from <= minute
} else := 1 if {
	to < from
	minute < to
}

_opened_on_listed_day(hours, _, _) if not hours.days

_opened_on_listed_day(hours, now, days_since) if {
	hours.days
	today := _day_number(time.weekday(now))
	some day in hours.days
	(_day_number(day) + days_since) % 7 == today
}

_day_number(day) := indexof("mon tue wed thu fri sat sun", lower(substring(day, 0, 3))) / 4
