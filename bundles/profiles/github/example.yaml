grants:
  - id: github-profile
    roles: [developer]
    capabilities: [github.profile]
  - id: github-everyday
    roles: [developer]
    capabilities: [github.read, github.actions_read, github.issues, github.pull_requests]
    when: &github-repositories
      /owner: { in: [acme], ignore_case: true }
      /repo: { in: [app, docs], ignore_case: true }
  # An agent's approval would count as a person's.
  - id: github-review
    roles: [developer]
    capabilities: [github.review]
    when:
      <<: *github-repositories
      /event: { in: [COMMENT, REQUEST_CHANGES], optional: true }
  # Whatever is pushed may run in CI, so give these branches no secrets there.
  - id: github-push
    roles: [developer]
    capabilities: [github.push, github.delete]
    when:
      <<: *github-repositories
      /branch: { glob: agent/* }
      /path: &github-not-workflows { not_glob: [.github, .github/*], ignore_case: true, optional: true }
      /files/*/path: *github-not-workflows
  - id: github-merge-and-run
    roles: [developer]
    capabilities: [github.merge, github.actions_run]
    when: *github-repositories
    approval: { roles: [lead] }
