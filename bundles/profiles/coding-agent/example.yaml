grants:
  - id: coding-everyday
    description: Read, edit, test and commit below ~/projects
    roles: [developer]
    capabilities: [shell.run, files.read, files.write]
    paths: ["{home}/projects"]
    write_paths: ["{home}/projects"]
    # These stay closed even if you widen write_paths. Add the folder that Octroi is installed in.
    # octroi-accept deep_pattern: a whole project may be copied, moved or removed, with these files as they are
    except_write_paths:
      # Git runs what these name.
      - /**/.git
      - /**/.gitconfig
      - /**/.husky
      - "{home}/.config/git"
      # Shells run these when they start.
      - /**/.bashrc
      - /**/.bash_profile
      - /**/.bash_login
      - /**/.bash_aliases
      - /**/.profile
      - /**/.zshenv
      - /**/.zshrc
      - /**/.zprofile
      - /**/.zlogin
      - /**/.envrc
      - "{home}/.config/fish"
      # These could turn the hook off.
      - /**/.claude
      - /**/.claude.json
      - /**/.codex
      - /**/.gemini
      - /**/.mcp.json
      - "{home}/.config/octroi"
      - "{home}/.local/state/octroi"
    commands: [
        cd,
        pwd,
        ls,
        find,
        tree,
        stat,
        cat,
        head,
        tail,
        wc,
        nl,
        cut,
        sort,
        uniq,
        diff,
        grep,
        rg,
        sed,
        jq,
        echo,
        printf,
        test,
        "true",
        which,
        mkdir,
        touch,
        cp,
        mv,
        rm,
        rmdir,
        git status,
        git diff,
        git log,
        git show,
        git blame,
        git grep,
        git ls-files,
        git rev-parse,
        git branch,
        git add,
        git commit,
        git mv,
        git rm,
        git restore,
        # These run the project's own code, which the agent can edit. Keep them only where the agent is in a sandbox.
        npm test,
        npm run build,
        npm run lint,
        pytest,
        cargo test,
        go test ./...,
        make test,
      ]
  - id: coding-documentation
    roles: [developer]
    capabilities: [web.fetch]
    hosts: [developer.mozilla.org, docs.python.org, nodejs.org, pkg.go.dev, docs.rs]
  - id: coding-planning
    roles: [developer]
    capabilities: [agent.plan]

classification:
  - description: Environment files and keys, in any folder
    paths:
      [
        /**/.env,
        /**/.env.*,
        /**/*.pem,
        /**/*.key,
        /**/*.p12,
        /**/id_rsa,
        /**/id_ecdsa,
        /**/id_ed25519,
        /**/.netrc,
      ]
    sensitivity: critical
  - description: Credentials of clouds, registries, the agents and Octroi
    paths:
      - "{home}/.ssh"
      - "{home}/.gnupg"
      - "{home}/.aws"
      - "{home}/.azure"
      - "{home}/.config/gcloud"
      - "{home}/.kube"
      - "{home}/.docker"
      - "{home}/.config/gh"
      - "{home}/.git-credentials"
      - "{home}/.npmrc"
      - "{home}/.pypirc"
      - "{home}/.claude/.credentials.json"
      - "{home}/.codex/auth.json"
      - "{home}/.gemini/oauth_creds.json"
      - "{home}/.config/octroi"
    sensitivity: critical
