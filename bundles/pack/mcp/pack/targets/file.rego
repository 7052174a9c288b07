# Files, by a grant's `paths`.
package mcp.pack.targets

_types contains "file"

gap(grant, target) := _file_gap(grant, target) if target.type == "file"

_file_gap(grant, target) := _no("no_grant", "does not cover the path", target) if not _folder_granted(grant, target)

_folder_granted(grant, target) if {
	inside := concat("", [target.path, "/"])
	some folder in grant.paths
	startswith(inside, concat("", [trim_suffix(_for_tenant(folder), "/"), "/"]))
}

_for_tenant(folder) := folder if {
	not contains(folder, "{tenant}")
} else := replace(folder, "{tenant}", input.subject.tenant) if {
	input.subject.tenant != ""
	not contains(input.subject.tenant, "/")
}
