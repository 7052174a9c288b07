# mcp-server-fetch 2026.7.10, read from its source. It has no pins: `octroi manifest draft` prints those of your copy.
# The server follows redirects, and does not check where a name resolves to. So grant only hosts that you trust, and keep
# the server's machine from reaching internal addresses.
owner: platform-team
tools:
  fetch:
    capability: fetch.get
    kind: read
    schema:
      type: object
      properties:
        url: &url { type: string, maxLength: 2048 }
        max_length: { type: integer, minimum: 1, maximum: 999999 }
        start_index: { type: integer, minimum: 0 }
        raw: { type: boolean }
      required: [url]
    targets: &target [{ type: url, from: /url }]
    labels: [untrusted]
    screen_arguments: true # A URL can carry data out.
prompts:
  fetch:
    # Getting this prompt fetches the page too.
    capability: fetch.get
    kind: read
    schema: { type: object, properties: { url: *url }, required: [url] }
    targets: *target
    labels: [untrusted]
    screen_arguments: true
