grants:
  - id: filesystem-read
    roles: [developer]
    capabilities: [filesystem.read, filesystem.search]
    paths: [/srv/workspace]
  - id: filesystem-write
    roles: [developer]
    capabilities: [filesystem.write]
    paths: [/srv/workspace]
    # Git runs what its folder names.
    except_write_paths: [/srv/workspace/**/.git]
  # A move can take a whole folder, with whatever is in it.
  - id: filesystem-move
    roles: [developer]
    capabilities: [filesystem.move]
    paths: [/srv/workspace]
    except_write_paths: [/srv/workspace/**/.git]
    approval: { roles: [lead] }

classification:
  - paths: [/srv/workspace/secrets, /srv/workspace/**/.env, /srv/workspace/**/.env.*]
    sensitivity: critical
