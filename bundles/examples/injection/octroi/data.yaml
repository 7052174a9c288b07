# After untrusted content and private data, no outbound call or write without approval.
# These are settings for the policy pack: run `octroi init DIR`, and copy this file to DIR/octroi/data.yaml.
#
# An agent that has read a page from the web may be following that page's orders. Once it has also read a
# private file, whatever it sends or writes may carry the file. Either label alone changes nothing.
label_window: 1h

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
            url: { type: string }
          required: [url]
        targets: [{ type: url, from: /url }]
  files:
    owner: platform-team
    tools:
      read_text_file:
        capability: files.read
        kind: read
        labels: [private]
        schema:
          type: object
          properties:
            path: { type: string }
          required: [path]
        targets: [{ type: file, from: /path }]
      write_file:
        capability: files.write
        kind: write
        schema:
          type: object
          properties:
            path: { type: string }
            content: { type: string }
          required: [path, content]
        targets: [{ type: file, from: /path }]
  mail:
    owner: it-team
    tools:
      send:
        capability: mail.send
        kind: write
        schema:
          type: object
          properties:
            to: { type: string, format: email }
            body: { type: string, maxLength: 100000 }
          required: [to, body]
        targets: [{ type: email, from: /to }]

grants:
  - id: read-documents
    roles: [assistant]
    capabilities: [files.read]
    paths: [/srv/documents]
  # A fetch is outbound too: a URL can carry a file's content.
  - id: act-freely
    roles: [assistant]
    capabilities: &outbound [web.get, mail.send, files.write]
    hosts: ["*"]
    recipients: ["*"]
    paths: [/srv/documents]
    unless_labels: [untrusted, private]
  - id: act-with-approval
    roles: [assistant]
    capabilities: *outbound
    hosts: ["*"]
    recipients: ["*"]
    paths: [/srv/documents]
    approval: { roles: [security], expires: 1h }
