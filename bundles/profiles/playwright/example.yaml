grants:
  - id: playwright-navigate
    roles: [developer]
    capabilities: [playwright.navigate]
    hosts: [staging.acme.example, "http://localhost:3000"]
  # These work on whatever page is open.
  - id: playwright-use
    roles: [developer]
    capabilities: [playwright.read, playwright.interact]
  - id: playwright-upload
    roles: [developer]
    capabilities: [playwright.upload]
    paths: [/srv/fixtures]
    approval: { roles: [lead] }
  - id: playwright-evaluate
    roles: [developer]
    capabilities: [playwright.evaluate]
    approval: { roles: [lead] }
