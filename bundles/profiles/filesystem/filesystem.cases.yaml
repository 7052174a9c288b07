defaults:
  server: filesystem
  subject: { id: u-17, roles: [developer] }
  enforce: true
cases:
  - name: a file in the workspace is read
    tool: read_text_file
    arguments: { path: /srv/workspace/README.md }
    expect: allow
  - name: the workspace is listed
    tool: list_directory
    arguments: { path: /srv/workspace }
    expect: allow
  - name: a file in the workspace is written
    tool: write_file
    arguments: { path: /srv/workspace/notes.md, content: Hello }
    expect: allow
  - name: .. does not lead out
    tool: read_text_file
    arguments: { path: /srv/workspace/../../etc/passwd }
    expect: no_grant
  - name: a folder with a longer name is another folder
    tool: read_text_file
    arguments: { path: /srv/workspace-old/a.txt }
    expect: no_grant
  - name: every path of a list counts
    tool: read_multiple_files
    arguments: { paths: [/srv/workspace/a.txt, /srv/workspace/.env] }
    expect: too_sensitive
  - name: an edit's dry run would show the file
    tool: edit_file
    arguments: { path: /srv/workspace/.env, edits: [], dryRun: true }
    expect: too_sensitive
  - name: base64 would get past the masking
    tool: read_media_file
    arguments: { path: /srv/workspace/a.txt }
    expect: no_grant
  - name: Git's hooks are not written
    tool: write_file
    arguments: { path: /srv/workspace/app/.git/hooks/pre-commit, content: "" }
    expect: no_grant
  - name: nor are those of a nested repository
    tool: write_file
    arguments: { path: /srv/workspace/team/app/vendor/lib/.git/config, content: "" }
    expect: no_grant
  - name: nor is a file moved among them
    tool: move_file
    arguments: { source: /srv/workspace/a.sh, destination: /srv/workspace/app/.git/hooks/pre-commit }
    expect: no_grant
  - name: an environment file is closed at any depth
    tool: read_text_file
    arguments: { path: /srv/workspace/app/api/.env }
    expect: too_sensitive
  - name: so are its variants
    tool: read_text_file
    arguments: { path: /srv/workspace/app/.env.production }
    expect: too_sensitive
  - name: a move needs approval
    tool: move_file
    arguments: { source: /srv/workspace/a.txt, destination: /srv/workspace/b.txt }
    expect: approval
  - name: a move's destination counts
    tool: move_file
    arguments: { source: /srv/workspace/a.txt, destination: /tmp/a.txt }
    expect: no_grant
  - name: a secret is not moved to where it can be read
    tool: move_file
    arguments: { source: /srv/workspace/secrets/key, destination: /srv/workspace/key }
    expect: too_sensitive
  - name: the older name of read_text_file is not listed
    tool: read_file
    arguments: { path: /srv/workspace/.env }
    expect: unknown_tool
