# mcp-server-git 2026.7.10, read from its listing and its source.
# It has no pins, since Pydantic writes its schemas. `octroi manifest draft` prints those of your copy.
# A grant's paths name whole repositories. Git runs the hooks and filters that a repository's .git folder names, so let no
# agent write there by another tool.
owner: platform-team
tools:
  git_status:
    capability: git.read
    kind: read
    schema: &only_repository
      type: object
      properties:
        # GitPython expands $NAME and ~ in it, which would lead to another folder than the one decided on.
        repo_path: &repository { type: string, pattern: "^[^$]*$" }
      required: [repo_path]
    # These tools return no file's content, so what is classified inside the repository does not count.
    targets: &names [{ type: file, from: /repo_path, recursive: false }]
  git_log:
    capability: git.read
    kind: read
    schema:
      type: object
      properties:
        repo_path: *repository
        max_count: { type: integer, minimum: 1 }
        start_timestamp: &time { type: [string, "null"], pattern: '^\w[\w :,.+/-]*$' }
        end_timestamp: *time
      required: [repo_path]
    targets: *names
  git_branch:
    capability: git.read
    kind: read
    schema:
      type: object
      properties:
        repo_path: *repository
        branch_type: { enum: [local, remote, all] }
        # A revision is never an option such as --output, nor REVISION:PATH.
        contains: &revision { type: string, pattern: '^\w[\w./+@^~{}-]*$' }
        not_contains: *revision
      required: [repo_path, branch_type]
    targets: *names
  git_diff_unstaged:
    # A patch can show any file, so these four answer for all that is classified inside the repository.
    capability: git.patch
    kind: read
    schema: &diff
      type: object
      properties:
        repo_path: *repository
        context_lines: &lines { type: integer, minimum: 0 }
      required: [repo_path]
    targets: &contents [{ type: file, from: /repo_path }]
  git_diff_staged:
    capability: git.patch
    kind: read
    schema: *diff
    targets: *contents
  git_diff:
    capability: git.patch
    kind: read
    schema:
      type: object
      properties: { repo_path: *repository, target: *revision, context_lines: *lines }
      required: [repo_path, target]
    targets: *contents
  git_show:
    capability: git.patch
    kind: read
    schema:
      type: object
      properties: { repo_path: *repository, revision: *revision }
      required: [repo_path, revision]
    targets: *contents
  git_add:
    capability: git.write
    kind: write
    schema:
      type: object
      properties:
        repo_path: *repository
        # They are relative to the repository, so the schema keeps them inside it: no leading / or :, and no .. segment.
        # octroi-accept untargeted_argument: the pattern holds them to the repository, which is the target
        files: { type: array, items: { type: string, pattern: '^(?!(?:.*/)?\.\.(?:/|$))[^/:\n][^\n]*$' } }
      required: [repo_path, files]
    targets: *names
  git_reset:
    # It only unstages.
    capability: git.write
    kind: write
    schema: *only_repository
    targets: *names
  git_commit:
    # It runs the repository's commit hooks.
    capability: git.write
    kind: write
    schema:
      type: object
      properties: { repo_path: *repository, message: { type: string } }
      required: [repo_path, message]
    targets: *names
    screen_arguments: true
  git_create_branch:
    capability: git.write
    kind: write
    schema:
      type: object
      properties:
        repo_path: *repository
        branch_name: &branch { type: string, pattern: '^(?!.*\.\.)\w[\w./+-]*$' }
        base_branch: *branch
      required: [repo_path, branch_name]
    targets: *names
  git_checkout:
    # It can rewrite any file of the working tree.
    capability: git.checkout
    kind: write
    schema:
      type: object
      properties: { repo_path: *repository, branch_name: *branch }
      required: [repo_path, branch_name]
    targets: *contents
