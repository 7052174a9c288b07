# Calls, and the answers that data.yaml should give them. Run them with `octroi policy test DIR`.
# Edit them along with the settings. The format is described in Octroi's docs/guides/testing.md.
defaults:
  server: files
  subject: { id: u-17, roles: [analyst] }

cases:
  - name: an analyst reads a report
    tool: read_text_file
    arguments: { path: /srv/reports/q3.txt }
    expect: allow
    grant: read-reports

  - name: .. does not lead out of the granted folder
    tool: read_text_file
    arguments: { path: /srv/reports/../../etc/passwd }
    expect: deny

  - name: personnel files are out of reach
    tool: read_text_file
    arguments: { path: /srv/reports/hr/salaries.csv }
    expect: deny

  - name: an editor writes a draft
    tool: write_file
    arguments: { path: /srv/reports/drafts/q4.txt, content: Draft }
    subject: { id: u-18, roles: [editor] }
    expect: allow
    grant: write-drafts

  - name: a contractor does not write, even as an editor
    tool: write_file
    arguments: { path: /srv/reports/drafts/q4.txt, content: Draft }
    subject: { id: u-19, roles: [editor, contractor] }
    expect: deny
