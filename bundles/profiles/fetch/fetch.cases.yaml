defaults:
  server: fetch
  subject: { id: u-17, roles: [developer] }
  enforce: true
cases:
  - name: a granted host is fetched
    tool: fetch
    arguments: { url: "https://docs.python.org/3/library/json.html" }
    expect: allow
  - name: another host is not
    tool: fetch
    arguments: { url: "https://out.example/?q=data" }
    expect: destination_denied
  - name: a longer name is another host
    tool: fetch
    arguments: { url: "https://docs.python.org.out.example/" }
    expect: destination_denied
  - name: what stands before @ is no host
    tool: fetch
    arguments: { url: "https://docs.python.org@out.example/" }
    expect: destination_denied
  - name: plain HTTP is not granted
    tool: fetch
    arguments: { url: "http://docs.python.org/" }
    expect: destination_denied
  - name: an internal address is not granted, however it is spelled
    tool: fetch
    arguments: { url: "https://0x7f.1/" }
    expect: destination_denied
  - name: the prompt is held to the same hosts
    prompt: fetch
    arguments: { url: "https://out.example/" }
    expect: destination_denied
