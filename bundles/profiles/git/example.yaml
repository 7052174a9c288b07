grants:
  - id: git-everyday
    roles: [developer]
    capabilities: [git.read, git.write]
    paths: [/srv/repos]
  # These read or rewrite every file of a repository, and no ** pattern of the classification stops that. An agent could
  # stage a .env file and read it in the patch. Remove the approval if the repositories' folders hold no secrets.
  - id: git-contents
    roles: [developer]
    capabilities: [git.patch, git.checkout]
    paths: [/srv/repos]
    approval: { roles: [lead] }

classification:
  - paths: [/srv/repos/infra/secrets]
    sensitivity: critical
