grants:
  - id: fetch-documentation
    roles: [developer]
    capabilities: [fetch.get]
    hosts: [developer.mozilla.org, docs.python.org]
