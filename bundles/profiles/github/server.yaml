# GitHub's own server (github/github-mcp-server), read from the source of v1.10.1. It has no pins, because the
# server's descriptions vary with its settings.
# A grant names its repositories with conditions on /owner and /repo.
# Tools that are not listed are denied. Among them are those that create, fork or delete a repository, gists, Copilot,
# and sub_issue_write, whose ids can name an issue in any repository.
owner: platform-team
tools:
  get_me:
    capability: github.profile
    kind: read
  get_file_contents:
    capability: github.read
    kind: read
    schema:
      type: object
      properties:
        # The server puts names, refs and paths into the API's URL, where .. could lead to another repository.
        owner: &name { type: string, pattern: '^(?!\.+$)[\w.-]+$' }
        repo: *name
        fields: &fields { type: array, items: &word { type: string, pattern: '^[\w+-]+$' } }
        # octroi-accept untargeted_argument: a path inside the repository that the grant's conditions name
        path: &path { type: string, pattern: '^(?!(?:.*/)?\.\.(?:/|$))[^\\%?#\n]*$' }
        ref: &ref { type: string, pattern: '^(?!.*\.\.)(?:\w[\w./+@-]*)?$' }
        sha: *ref
      required: [owner, repo]
    labels: [untrusted]
  get_repository_tree:
    capability: github.read
    kind: read
    schema:
      type: object
      properties:
        owner: *name
        repo: *name
        path_filter: &text { type: string }
        recursive: { type: boolean }
        tree_sha: *ref
      required: [owner, repo]
    labels: [untrusted]
  list_branches:
    capability: github.read
    kind: read
    schema:
      type: object
      properties:
        owner: *name
        repo: *name
        page: { type: number }
        perPage: { type: number }
      required: [owner, repo]
    labels: [untrusted]
  list_commits:
    capability: github.read
    kind: read
    schema:
      type: object
      properties:
        owner: *name
        repo: *name
        author: *text
        fields: *fields
        page: { type: number }
        # octroi-accept untargeted_argument: a path inside the repository that the grant's conditions name
        path: *path
        perPage: { type: number }
        sha: *ref
        since: *text
        until: *text
      required: [owner, repo]
    labels: [untrusted]
  get_commit:
    capability: github.read
    kind: read
    schema:
      type: object
      properties:
        owner: *name
        repo: *name
        detail: { enum: [none, stats, full_patch] }
        page: { type: number }
        perPage: { type: number }
        sha: *ref
      required: [owner, repo, sha]
    labels: [untrusted]
  list_tags:
    capability: github.read
    kind: read
    schema:
      type: object
      properties:
        owner: *name
        repo: *name
        page: { type: number }
        perPage: { type: number }
      required: [owner, repo]
    labels: [untrusted]
  get_tag:
    capability: github.read
    kind: read
    schema:
      type: object
      properties:
        owner: *name
        repo: *name
        tag: *ref
      required: [owner, repo, tag]
    labels: [untrusted]
  list_releases:
    capability: github.read
    kind: read
    schema:
      type: object
      properties:
        owner: *name
        repo: *name
        fields: *fields
        page: { type: number }
        perPage: { type: number }
      required: [owner, repo]
    labels: [untrusted]
  get_latest_release:
    capability: github.read
    kind: read
    schema:
      type: object
      properties:
        owner: *name
        repo: *name
      required: [owner, repo]
    labels: [untrusted]
  get_release_by_tag:
    capability: github.read
    kind: read
    schema:
      type: object
      properties:
        owner: *name
        repo: *name
        tag: *ref
      required: [owner, repo, tag]
    labels: [untrusted]
  list_issues:
    capability: github.read
    kind: read
    schema:
      type: object
      properties:
        owner: *name
        repo: *name
        after: *text
        direction: { enum: [ASC, DESC] }
        field_filters:
          {
            type: array,
            items:
              {
                type: object,
                properties: { field_name: *text, value: *text },
                required: [field_name, value],
              },
          }
        fields: *fields
        labels: { type: array, items: *text }
        orderBy: { enum: [CREATED_AT, UPDATED_AT, COMMENTS] }
        perPage: { type: number }
        since: *text
        state: { enum: [OPEN, CLOSED] }
      required: [owner, repo]
    labels: [untrusted]
  issue_read:
    capability: github.read
    kind: read
    schema:
      type: object
      properties:
        owner: *name
        repo: *name
        issue_number: { type: number }
        method: { enum: [get, get_comments, get_sub_issues, get_parent, get_labels] }
        page: { type: number }
        perPage: { type: number }
      required: [method, owner, repo, issue_number]
    labels: [untrusted]
  list_pull_requests:
    capability: github.read
    kind: read
    schema:
      type: object
      properties:
        owner: *name
        repo: *name
        base: *ref
        direction: { enum: [asc, desc] }
        fields: *fields
        head: *text
        page: { type: number }
        perPage: { type: number }
        sort: { enum: [created, updated, popularity, long-running] }
        state: { enum: [open, closed, all] }
      required: [owner, repo]
    labels: [untrusted]
  pull_request_read:
    capability: github.read
    kind: read
    schema:
      type: object
      properties:
        owner: *name
        repo: *name
        after: *text
        method:
          {
            enum:
              [
                get,
                get_diff,
                get_status,
                get_files,
                get_commits,
                get_review_comments,
                get_reviews,
                get_comments,
                get_check_runs,
              ],
          }
        page: { type: number }
        perPage: { type: number }
        pullNumber: { type: number }
      required: [method, owner, repo, pullNumber]
    labels: [untrusted]
  actions_list:
    capability: github.actions_read
    kind: read
    schema:
      type: object
      properties:
        owner: *name
        repo: *name
        method:
          { enum: [list_workflows, list_workflow_runs, list_workflow_jobs, list_workflow_run_artifacts] }
        page: { type: number }
        per_page: { type: number }
        resource_id: *name
        workflow_jobs_filter: { type: object, properties: { filter: { enum: [latest, all] } } }
        workflow_runs_filter:
          {
            type: object,
            properties:
              {
                actor: *text,
                branch: *ref,
                event: *word,
                status: { enum: [queued, in_progress, completed, requested, waiting] },
              },
          }
      required: [method, owner, repo]
    labels: [untrusted]
  actions_get:
    capability: github.actions_read
    kind: read
    schema:
      type: object
      properties:
        owner: *name
        repo: *name
        method:
          {
            enum:
              [
                get_workflow,
                get_workflow_run,
                get_workflow_job,
                download_workflow_run_artifact,
                get_workflow_run_usage,
                get_workflow_run_logs_url,
              ],
          }
        resource_id: *name
      required: [method, owner, repo, resource_id]
    labels: [untrusted]
  get_job_logs:
    capability: github.actions_read
    kind: read
    schema:
      type: object
      properties:
        owner: *name
        repo: *name
        failed_only: { type: boolean }
        job_id: { type: number }
        return_content: { type: boolean }
        run_id: { type: number }
        tail_lines: { type: number }
      required: [owner, repo]
    labels: [untrusted]
  search_code:
    # The query says where to search. A repo: in it overrides /owner and /repo, so a grant can't hold
    # these three tools to a repository: they find whatever the server's token can read.
    capability: github.search
    kind: read
    schema:
      type: object
      properties:
        fields: *fields
        order: { enum: [asc, desc] }
        page: { type: number }
        perPage: { type: number }
        query: *text
        sort: *text
      required: [query]
    labels: [untrusted]
  search_issues:
    capability: github.search
    kind: read
    schema:
      type: object
      properties:
        owner: *name
        repo: *name
        fields: *fields
        order: { enum: [asc, desc] }
        page: { type: number }
        perPage: { type: number }
        query: *text
        sort: *word
      required: [query]
    labels: [untrusted]
  search_pull_requests:
    capability: github.search
    kind: read
    schema:
      type: object
      properties:
        owner: *name
        repo: *name
        fields: *fields
        order: { enum: [asc, desc] }
        page: { type: number }
        perPage: { type: number }
        query: *text
        sort: *word
      required: [query]
    labels: [untrusted]
  issue_write:
    capability: github.issues
    kind: write
    schema:
      type: object
      properties:
        owner: *name
        repo: *name
        assignees: { type: array, items: *text }
        body: *text
        duplicate_of: { type: number }
        issue_fields:
          {
            type: array,
            items:
              {
                type: object,
                properties:
                  {
                    delete: { type: boolean },
                    field_name: *text,
                    field_option_name: *text,
                    value: { type: [string, number, boolean] },
                  },
                required: [field_name],
              },
          }
        issue_number: { type: number }
        labels: { type: array, items: *text }
        method: { enum: [create, update] }
        milestone: { type: number }
        state: { enum: [open, closed] }
        state_reason: { enum: [completed, not_planned, duplicate] }
        title: *text
        type: { type: [string, "null"] }
      required: [method, owner, repo]
    screen_arguments: true
  add_issue_comment:
    capability: github.issues
    kind: write
    schema:
      type: object
      properties:
        owner: *name
        repo: *name
        body: *text
        comment_id: { type: integer }
        issue_number: { type: number }
        reaction: { enum: ["+1", "-1", laugh, confused, heart, hooray, rocket, eyes] }
      required: [owner, repo, issue_number]
    screen_arguments: true
  create_pull_request:
    capability: github.pull_requests
    kind: write
    schema:
      type: object
      properties:
        owner: *name
        repo: *name
        base: *ref
        body: *text
        draft: { type: boolean }
        head: *ref
        maintainer_can_modify: { type: boolean }
        reviewers: { type: array, items: *text }
        title: *text
      required: [owner, repo, title, head, base]
    screen_arguments: true
  update_pull_request:
    capability: github.pull_requests
    kind: write
    schema:
      type: object
      properties:
        owner: *name
        repo: *name
        base: *ref
        body: *text
        draft: { type: boolean }
        maintainer_can_modify: { type: boolean }
        pullNumber: { type: number }
        reviewers: { type: array, items: *text }
        state: { enum: [open, closed] }
        title: *text
      required: [owner, repo, pullNumber]
    screen_arguments: true
  add_reply_to_pull_request_comment:
    capability: github.pull_requests
    kind: write
    schema:
      type: object
      properties:
        owner: *name
        repo: *name
        body: *text
        commentId: { type: number }
        pullNumber: { type: number }
        reaction: { enum: ["+1", "-1", laugh, confused, heart, hooray, rocket, eyes] }
      required: [owner, repo, commentId]
    screen_arguments: true
  add_comment_to_pending_review:
    capability: github.review
    kind: write
    schema:
      type: object
      properties:
        owner: *name
        repo: *name
        body: *text
        line: { type: number }
        # octroi-accept untargeted_argument: a path inside the repository that the grant's conditions name
        path: *path
        pullNumber: { type: number }
        side: { enum: [LEFT, RIGHT] }
        startLine: { type: number }
        startSide: { enum: [LEFT, RIGHT] }
        subjectType: { enum: [FILE, LINE] }
      required: [owner, repo, pullNumber, path, body, subjectType]
    screen_arguments: true
  pull_request_review_write:
    capability: github.review
    kind: write
    schema:
      type: object
      properties:
        owner: *name
        repo: *name
        body: *text
        commitID: *ref
        event: { enum: [APPROVE, REQUEST_CHANGES, COMMENT] }
        # Not resolve_thread or unresolve_thread, which ignore /owner and /repo and go by threadId alone.
        method: { enum: [create, submit_pending, delete_pending] }
        pullNumber: { type: number }
        threadId: { const: "" }
      required: [method, owner, repo, pullNumber]
    screen_arguments: true
  create_branch:
    capability: github.push
    kind: write
    schema:
      type: object
      properties:
        owner: *name
        repo: *name
        branch: *ref
        from_branch: *ref
      required: [owner, repo, branch]
  create_or_update_file:
    capability: github.push
    kind: write
    schema:
      type: object
      properties:
        owner: *name
        repo: *name
        allow_symlink_write: { const: false }
        branch: *ref
        content: *text
        message: *text
        # One spelling for each file, so that a condition on it holds: no empty, . or .. segment.
        path: &written { type: string, pattern: '^(?!(?:.*/)?\.{0,2}(?:/|$))[^\\%?#\n]+$' }
        sha: *ref
      required: [owner, repo, path, content, message, branch]
    screen_arguments: true
  push_files:
    capability: github.push
    kind: write
    schema:
      type: object
      properties:
        owner: *name
        repo: *name
        branch: *ref
        files:
          {
            type: array,
            minItems: 1,
            items:
              { type: object, properties: { path: *written, content: *text }, required: [path, content] },
          }
        message: *text
      required: [owner, repo, branch, files, message]
    screen_arguments: true
  delete_file:
    capability: github.delete
    kind: destructive
    schema:
      type: object
      properties:
        owner: *name
        repo: *name
        branch: *ref
        message: *text
        path: *written
      required: [owner, repo, path, message, branch]
    screen_arguments: true
  merge_pull_request:
    # This and the next write to a branch that no argument names.
    capability: github.merge
    kind: destructive
    schema:
      type: object
      properties:
        owner: *name
        repo: *name
        commit_message: *text
        commit_title: *text
        merge_method: { enum: [merge, squash, rebase] }
        pullNumber: { type: number }
      required: [owner, repo, pullNumber]
    screen_arguments: true
  update_pull_request_branch:
    capability: github.merge
    kind: write
    schema:
      type: object
      properties:
        owner: *name
        repo: *name
        expectedHeadSha: *ref
        pullNumber: { type: number }
      required: [owner, repo, pullNumber]
  actions_run_trigger:
    # It runs a workflow's code, with the repository's secrets.
    capability: github.actions_run
    kind: destructive
    schema:
      type: object
      properties:
        owner: *name
        repo: *name
        inputs: { type: object, additionalProperties: true }
        method:
          {
            enum:
              [
                run_workflow,
                rerun_workflow_run,
                rerun_failed_jobs,
                cancel_workflow_run,
                delete_workflow_run_logs,
              ],
          }
        ref: *ref
        run_id: { type: number }
        workflow_id: *name
      required: [method, owner, repo]
    screen_arguments: true
