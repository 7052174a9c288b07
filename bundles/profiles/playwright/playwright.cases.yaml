defaults:
  server: playwright
  subject: { id: u-17, roles: [developer] }
  enforce: true
cases:
  - name: a granted site is opened
    tool: browser_navigate
    arguments: { url: "https://staging.acme.example/login" }
    expect: allow
  - name: a button is clicked
    tool: browser_click
    arguments: { element: Sign in, target: e12 }
    expect: allow
  - name: the tabs are listed
    tool: browser_tabs
    arguments: { action: list }
    expect: allow
  - name: a screenshot is taken
    tool: browser_take_screenshot
    arguments: { fullPage: true }
    expect: allow
  - name: another site is not opened
    tool: browser_navigate
    arguments: { url: "https://out.example/" }
    expect: destination_denied
  - name: nor is it in a new tab
    tool: browser_tabs
    arguments: { action: new, url: "https://out.example/" }
    expect: destination_denied
  - name: a URL does not read the disk
    tool: browser_navigate
    arguments: { url: "file:///etc/passwd" }
    expect: deny
  - name: a URL does not run code
    tool: browser_navigate
    arguments: { url: "javascript:alert(1)" }
    expect: deny
  - name: a snapshot does not overwrite a file
    tool: browser_snapshot
    arguments: { filename: package.json }
    expect: invalid_arguments
  - name: an upload needs approval
    tool: browser_file_upload
    arguments: { paths: [/srv/fixtures/photo.png] }
    expect: approval
  - name: dropping a file is an upload too
    tool: browser_drop
    arguments: { target: e3, paths: [/home/dev/.ssh/id_ed25519] }
    expect: no_grant
  - name: requests' headers are not shown
    tool: browser_network_request
    arguments: { index: 1, part: request-headers }
    expect: no_grant
  - name: code in the page needs approval
    tool: browser_evaluate
    arguments: { function: () => document.title }
    expect: approval
  - name: code in the server is not granted
    tool: browser_run_code_unsafe
    arguments: { code: async (page) => page.title() }
    expect: no_grant
