# METADATA
# description: Keeps a subject within its tenant. The service checks this too, ahead of the policy.
package mcp.pack.tenants

# METADATA
# description: The reason to deny a call that names another tenant; undefined for any other call.
trespass := {"code": "cross_tenant", "message": "The call names a tenant that is not yours."} if {
	_foreign(input.resource.tenant)
} else := {"code": "cross_tenant", "message": "An argument names a tenant that is not yours."} if {
	some target in input.targets
	_foreign(target.tenant)
}

_foreign(tenant) if not _own(tenant)

_own(tenant) if tenant == input.subject.tenant
