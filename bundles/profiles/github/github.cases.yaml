defaults:
  server: github
  subject: { id: u-17, roles: [developer] }
  enforce: true
cases:
  - name: a file is read
    tool: get_file_contents
    arguments: { owner: Acme, repo: app, path: /src/app.ts, ref: refs/heads/main }
    expect: allow
  - name: an issue is opened
    tool: issue_write
    arguments: { owner: acme, repo: app, method: create, title: The parser fails }
    expect: allow
  - name: files are pushed to an agent's branch
    tool: push_files
    arguments:
      {
        owner: acme,
        repo: app,
        branch: agent/fix,
        message: Fix,
        files: [{ path: src/.config.ts, content: "" }],
      }
    expect: allow
  - name: another repository is not granted
    tool: list_issues
    arguments: { owner: acme, repo: payroll }
    expect: no_grant
  - name: a path does not lead to another repository
    tool: get_file_contents
    arguments: { owner: acme, repo: app, path: ../../payroll/contents/README.md }
    expect: invalid_arguments
  - name: nor does a commit's name
    tool: get_commit
    arguments: { owner: acme, repo: app, sha: a/../../../payroll/commits/main }
    expect: invalid_arguments
  - name: a query can name another repository than /repo does
    tool: search_issues
    arguments: { owner: acme, repo: app, query: "repo:acme/payroll salary" }
    expect: no_grant
  - name: a thread's id can be in any repository
    tool: pull_request_review_write
    arguments: { owner: acme, repo: app, pullNumber: 1, method: resolve_thread, threadId: PRRT_1 }
    expect: invalid_arguments
  - name: an agent does not approve
    tool: pull_request_review_write
    arguments: { owner: acme, repo: app, pullNumber: 1, method: create, event: APPROVE }
    expect: no_grant
  - name: nothing is pushed to main
    tool: create_or_update_file
    arguments: { owner: acme, repo: app, branch: main, path: a.txt, content: "", message: Add }
    expect: no_grant
  - name: a branch's name does not lead to main
    tool: delete_file
    arguments: { owner: acme, repo: app, branch: agent/../main, path: a.txt, message: Remove }
    expect: invalid_arguments
  - name: no workflow is pushed among other files
    tool: push_files
    arguments:
      {
        owner: acme,
        repo: app,
        branch: agent/fix,
        message: Fix,
        files: [{ path: a.txt, content: "" }, { path: .github/workflows/ci.yml, content: "" }],
      }
    expect: no_grant
  - name: nor under another spelling
    tool: create_or_update_file
    arguments:
      {
        owner: acme,
        repo: app,
        branch: agent/fix,
        path: /.github/workflows/ci.yml,
        content: "",
        message: Add,
      }
    expect: invalid_arguments
  - name: a merge needs approval
    tool: merge_pull_request
    arguments: { owner: acme, repo: app, pullNumber: 1 }
    expect: approval
  - name: so does running a workflow
    tool: actions_run_trigger
    arguments:
      {
        owner: acme,
        repo: app,
        method: run_workflow,
        workflow_id: deploy.yml,
        ref: main,
        inputs: { stage: test },
      }
    expect: approval
  - name: a gist would publish anything
    tool: create_gist
    arguments: { filename: a.txt, content: Data, public: true }
    expect: unknown_tool
