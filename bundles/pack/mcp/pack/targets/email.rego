# Email addresses, by a grant's `recipients`.
package mcp.pack.targets

_email_gap(grant, target) := _no("destination_denied", "does not cover every recipient", target) if {
	not _recipient_granted(grant, target)
}

_recipient_granted(grant, target) if {
	some entry in grant.recipients
	lower(entry) in {target.address, concat("@", ["*", target.domain]), "*"}
}
