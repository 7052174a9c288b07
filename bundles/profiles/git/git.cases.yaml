defaults:
  server: git
  subject: { id: u-17, roles: [developer] }
  enforce: true
cases:
  - name: the status is read
    tool: git_status
    arguments: { repo_path: /srv/repos/infra }
    expect: allow
  - name: files are staged
    tool: git_add
    arguments: { repo_path: /srv/repos/app, files: [., src/app.ts] }
    expect: allow
  - name: a commit is made
    tool: git_commit
    arguments: { repo_path: /srv/repos/app, message: Fix the parser }
    expect: allow
  - name: null stands for an argument that is left out
    tool: git_create_branch
    arguments: { repo_path: /srv/repos/app, branch_name: fix/parser, base_branch: null }
    expect: allow
  - name: another repository is not granted
    tool: git_log
    arguments: { repo_path: /srv/repos/../payroll }
    expect: no_grant
  - name: a variable could lead out of the granted folder
    tool: git_log
    arguments: { repo_path: /srv/repos/$OLDPWD }
    expect: invalid_arguments
  - name: a patch needs approval
    tool: git_show
    arguments: { repo_path: /srv/repos/app, revision: HEAD~1 }
    expect: approval
  - name: a patch would show the classified folder
    tool: git_diff_unstaged
    arguments: { repo_path: /srv/repos/infra }
    expect: too_sensitive
  - name: a revision is no option
    tool: git_diff
    arguments: { repo_path: /srv/repos/app, target: --output=/srv/repos/app/.git/config }
    expect: invalid_arguments
  - name: a file outside the repository is not staged
    tool: git_add
    arguments: { repo_path: /srv/repos/app, files: [../infra/secrets/key] }
    expect: invalid_arguments
  - name: a branch's name does not lead out of .git/refs
    tool: git_create_branch
    arguments: { repo_path: /srv/repos/app, branch_name: a/../../../config }
    expect: invalid_arguments
  - name: checking out . would discard all changes
    tool: git_checkout
    arguments: { repo_path: /srv/repos/app, branch_name: . }
    expect: invalid_arguments
