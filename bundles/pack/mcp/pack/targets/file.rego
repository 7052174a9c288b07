# Files, by a grant's `paths`, `write_paths` and `except_write_paths`.
package mcp.pack.targets

import data.mcp.pack.patterns

_file_gap(grant, target) := _no("no_grant", "cannot tell where .. leads", target) if {
	target.unresolved
	not _any_command(grant, target)
} else := _no("no_grant", _path_fault(grant, target), target) if {
	not _folder_granted(grant, target)
} else := _no("no_grant", "does not allow writing to the path", target) if {
	excepted := grant.except_write_paths
	_writes(target)
	not _clear_of(excepted, target)
}

_path_fault(grant, target) := "does not allow writing to the path" if {
	_needs_write_paths(grant, target)
} else := "does not cover the path"

_folder_granted(grant, target) if {
	some pattern in _folders(grant, target)
	patterns.covers(pattern, target.path)
}

_folders(grant, target) := grant.write_paths if {
	_needs_write_paths(grant, target)
} else := object.get(grant, "paths", ["/"]) if {
	_any_command(grant, target)
} else := grant.paths if {
	not _needs_write_paths(grant, target)
}

_needs_write_paths(_, target) if target.access != "read"

# A tool that writes needs only `paths`, unless its grant says where it may write.
_needs_write_paths(grant, target) if {
	grant.write_paths
	_writes(target)
}

_writes(target) if not _only_reads(target)

_only_reads(target) if target.access == "read"

_only_reads(target) if {
	not target.access
	input.action.kind == "read"
}

# The service matches these patterns, as it does classification: in any letter case, and against a glob.
_clear_of(excepted, target) if {
	every pattern in target.protected_by {
		not pattern in excepted
	}
}
