# A tool that gets a web page. Copy the server into your data.yaml, name its owner, and add your tool's pin.
# The decision covers the URL as sent. The tool itself must check where the name resolves to, and each redirect.
servers:
  web:
    owner: platform-team
    tools:
      fetch:
        capability: web.get
        kind: read
        labels: [untrusted]
        schema:
          type: object
          properties:
            url: { type: string, maxLength: 2048 }
            max_length: { type: integer, minimum: 1, maximum: 1000000 }
            start_index: { type: integer, minimum: 0 }
            raw: { type: boolean }
          required: [url]
        targets: [{ type: url, from: /url }]
