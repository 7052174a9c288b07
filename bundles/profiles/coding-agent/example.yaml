grants:
  - id: coding-sandboxed
    description: Any command, in the sandbox that `octroi hook setup` makes from this grant
    roles: [developer]
    capabilities: [shell.run]
    sandbox: required
    commands: ["*"]
    # If your projects lie elsewhere, change {home}/projects in every grant.
    # What a command may name. The programs that it starts may read all that is not classified.
    paths: &coding-readable
      - "{home}/projects"
      - /tmp
      - /private/tmp
      - /var/folders
      - /private/var/folders
      # Toolchains, and the source of libraries
      - /bin
      - /usr
      - /opt
      - /nix/store
      - "{home}/.bun"
      - "{home}/.cache"
      - "{home}/.cargo"
      - "{home}/.gem"
      - "{home}/.gradle/caches"
      - "{home}/.local/bin"
      - "{home}/.local/lib"
      - "{home}/.m2/repository"
      - "{home}/.npm"
      - "{home}/.nuget/packages"
      - "{home}/.nvm"
      - "{home}/.pyenv"
      - "{home}/.rustup"
      - "{home}/go"
      - "{home}/Library/Caches"
      # The agents' instructions, skills, plans, memory and saved output
      - "{home}/.agents/skills"
      - "{home}/.claude/CLAUDE.md"
      - "{home}/.claude/agent-memory"
      - "{home}/.claude/agents"
      - "{home}/.claude/commands"
      - "{home}/.claude/plans"
      - "{home}/.claude/plugins"
      - "{home}/.claude/projects/*/memory"
      - "{home}/.claude/projects/*/*/tool-results"
      - "{home}/.claude/rules"
      - "{home}/.claude/skills"
      - "{home}/.codex/memories"
      - "{home}/.codex/skills"
      - "{home}/.copilot/session-state"
      - "{home}/.copilot/skills"
      - "{home}/.cursor/plans"
      - "{home}/.cursor/projects/*/agent-tools"
      - "{home}/.cursor/projects/*/terminals"
      - "{home}/.cursor/skills*"
      - "{home}/.cursor/worktrees"
      - "{home}/.gemini/GEMINI.md"
      - "{home}/.gemini/skills"
      - "{home}/.gemini/tmp/*/*/plans"
      - "{home}/.gemini/tmp/*/memory"
      - "{home}/.gemini/tmp/*/tool-outputs"
    write_paths:
      - "{home}/projects/*" # The sandbox opens only the project that the agent starts in.
      - /tmp
      - /private/tmp
      # Caches. List no folder that is on the PATH, such as ~/.cargo/bin, and not all of ~/.cache.
      - "{home}/.bun/install/cache"
      - "{home}/.cache/ccache"
      - "{home}/.cache/composer"
      - "{home}/.cache/go-build"
      - "{home}/.cache/pip"
      - "{home}/.cache/pnpm"
      - "{home}/.cache/uv"
      - "{home}/.cache/yarn"
      - "{home}/.cargo/git"
      - "{home}/.cargo/registry"
      - "{home}/.gradle/.tmp"
      - "{home}/.gradle/caches"
      - "{home}/.gradle/daemon"
      - "{home}/.gradle/native"
      - "{home}/.gradle/wrapper"
      - "{home}/.local/share/pnpm/store"
      - "{home}/.m2/repository"
      - "{home}/.npm/_cacache"
      - "{home}/.npm/_logs"
      - "{home}/.nuget/packages"
      - "{home}/go/pkg"
      - "{home}/Library/Caches/go-build"
      - "{home}/Library/Caches/pip"
      - "{home}/Library/Caches/Yarn"
    # Commands reach no host. To let them install packages, name your registry here:
    # hosts: [packages.example.com]
    # octroi-accept deep_pattern: a whole project may be copied, moved or removed, with these files as they are
    except_write_paths: &coding-closed # Git runs what these name. In the sandbox, git can still commit.
      - /**/.git
      - /**/.gitconfig
      - /**/.husky
      - "{home}/.config/git"
      # Shells run these when they start.
      - /**/.bash_aliases
      - /**/.bash_login
      - /**/.bash_profile
      - /**/.bashrc
      - /**/.envrc
      - /**/.profile
      - /**/.zlogin
      - /**/.zprofile
      - /**/.zshenv
      - /**/.zshrc
      - "{home}/.config/fish"
      # These could turn the hook off, or make an agent run a program. The rest of .claude holds worktrees and memory.
      - /**/.claude/*.sh
      - /**/.claude/agents
      - /**/.claude/commands
      - /**/.claude/hooks
      - /**/.claude/launch.json
      - /**/.claude/scheduled_tasks.json
      - /**/.claude/scripts
      - /**/.claude/settings.json
      - /**/.claude/settings.local.json
      - /**/.claude/skills
      - /**/.claude/workflows
      - /**/.codex
      - /**/.cursor
      - /**/.gemini
      - /**/.github/agents
      - /**/.github/copilot
      - /**/.github/extensions
      - /**/.github/hooks
      - /**/.github/mcp.json
      - /**/.mcp.json
      - /**/.vscode
      - "{home}/.cache/copilot"
      - "{home}/.claude.json"
      - "{home}/.claude/plugins"
      - "{home}/.config/octroi"
      - "{home}/.copilot"
      - "{home}/.local/state/octroi"

  - id: coding-remote-reads
    description: Reading from GitHub and git's remotes, outside the sandbox
    roles: [developer]
    capabilities: [shell.run]
    sandbox: exempt
    paths: *coding-readable
    hosts: &coding-github [github.com, api.github.com]
    commands:
      [
        git fetch,
        git ls-remote,
        git remote show,
        gh api,
        gh auth status,
        gh issue list,
        gh issue status,
        gh issue view,
        gh label list,
        gh pr checks,
        gh pr diff,
        gh pr list,
        gh pr status,
        gh pr view,
        gh release list,
        gh release view,
        gh repo list,
        gh repo view,
        gh run list,
        gh run view,
        gh run watch,
        gh search,
        gh workflow list,
        gh workflow view,
      ]

  - id: coding-remote-writes
    description: Pushes and other writes, outside the sandbox, if the person agrees
    roles: [developer]
    capabilities: [shell.run]
    sandbox: exempt
    confirm: true
    paths: *coding-readable
    hosts: *coding-github
    commands: [git pull, git push, gh api ..., gh issue, gh pr, gh release, gh run, gh workflow]

  - id: coding-everyday
    description: The file tools, and commands that need no sandbox, since they run none of the project's code
    roles: [developer]
    capabilities: [shell.run, files.read, files.write]
    paths: *coding-readable
    write_paths: &coding-writable ["{home}/projects", /tmp, /private/tmp]
    # octroi-accept deep_pattern: a whole project may be copied, moved or removed, with these files as they are
    except_write_paths: *coding-closed
    hosts: *coding-github
    # `git commit` is not here, because a repository's hooks may run the project's code.
    commands: [
        ":",
        "[",
        "true",
        "false",
        cd,
        command,
        date,
        echo,
        exit,
        printf,
        pwd,
        set,
        sleep,
        test,
        type,
        uname,
        which,
        basename,
        df,
        dirname,
        du,
        file,
        find,
        ls,
        readlink,
        realpath,
        stat,
        tree,
        awk,
        cat,
        cmp,
        column,
        comm,
        cut,
        diff,
        grep,
        head,
        jq,
        nl,
        rg,
        sed,
        sort,
        tail,
        tr,
        uniq,
        wc,
        chmod,
        cp,
        mkdir,
        mv,
        rm,
        rmdir,
        tee,
        touch,
        git add,
        git blame,
        git branch,
        git check-ignore,
        git config,
        git describe,
        git diff,
        git for-each-ref,
        git grep,
        git log,
        git ls-files,
        git ls-tree,
        git merge-base,
        git mv,
        git reflog,
        git remote,
        git rev-list,
        git rev-parse,
        git rm,
        git shortlog,
        git show,
        git show-ref,
        git stash list,
        git stash show,
        git status,
        git worktree list,
        # The remote reads again, for a line such as `gh pr diff | head`
        git fetch,
        git ls-remote,
        gh api,
        gh auth status,
        gh issue list,
        gh issue status,
        gh issue view,
        gh label list,
        gh pr checks,
        gh pr diff,
        gh pr list,
        gh pr status,
        gh pr view,
        gh release list,
        gh release view,
        gh repo list,
        gh repo view,
        gh run list,
        gh run view,
        gh run watch,
        gh search,
        gh workflow list,
        gh workflow view,
      ]

  - id: coding-confirmed
    description: Any other command, if the person agrees
    roles: [developer]
    capabilities: [shell.run]
    confirm: true
    commands: ["*"]
    write_paths: *coding-writable
    # octroi-accept deep_pattern: a whole project may be copied, moved or removed, with these files as they are
    except_write_paths: *coding-closed

  - id: coding-working-files
    description: The agents' own plans, memory and worktrees
    roles: [developer]
    capabilities: [files.write]
    paths:
      - "{home}/.claude/agent-memory"
      - "{home}/.claude/plans"
      - "{home}/.claude/projects/*/memory"
      - "{home}/.codex/memories"
      - "{home}/.copilot/session-state/*/files"
      - "{home}/.copilot/session-state/*/plan.md"
      - "{home}/.cursor/plans"
      - "{home}/.cursor/worktrees"
      - "{home}/.gemini/GEMINI.md"
      - "{home}/.gemini/tmp/*/*/plans"
      - "{home}/.gemini/tmp/*/memory"
      - "{home}/projects/**/.gemini/worktrees"
    except_write_paths: [/**/.git, /**/worktrees/**/.*]

  - id: coding-planning
    roles: [developer]
    capabilities: [agent.plan, agent.worktree, web.search]
  - id: coding-elsewhere
    description: Work that runs later or on another machine, if the person agrees
    roles: [developer]
    capabilities: [agent.remote, agent.schedule]
    confirm: true

  - id: coding-documentation
    roles: [developer]
    capabilities: [web.fetch]
    hosts:
      [
        developer.mozilla.org,
        doc.rust-lang.org,
        docs.github.com,
        docs.oracle.com,
        docs.python.org,
        docs.rs,
        go.dev,
        learn.microsoft.com,
        nodejs.org,
        pkg.go.dev,
        www.typescriptlang.org,
      ]
  - id: coding-web
    description: Any other public host, if the person agrees
    roles: [developer]
    capabilities: [web.fetch]
    confirm: true
    hosts: ["*", "http://*"]

denies:
  - id: coding-no-credentials
    description: Commands that print a credential
    capabilities: [shell.run]
    commands:
      - gh auth token
      - gh auth status --show-token
      - gh auth git-credential
      - gh config get oauth_token
      - git credential
      - git credential-cache
      - git credential-libsecret
      - git credential-manager
      - git credential-osxkeychain
      - git credential-store
      - secret-tool lookup
      - security dump-keychain
      - security find-generic-password
      - security find-internet-password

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
    except: [/**/.env.dist, /**/.env.example, /**/.env.sample, /**/.env.template, /**/cacert.pem]
    sensitivity: critical
  - description: Credentials in the home folder. The sandbox can read whatever is not listed.
    paths:
      # Keys, clouds and databases
      - "{home}/.aws"
      - "{home}/.azure"
      - "{home}/.config/gcloud"
      - "{home}/.docker"
      - "{home}/.gnupg"
      - "{home}/.kube"
      - "{home}/.my.cnf"
      - "{home}/.pgpass"
      - "{home}/.ssh"
      - "{home}/.terraform.d/credentials.tfrc.json"
      - "{home}/.vault-token"
      # Git's hosts, and registries
      - "{home}/.cache/huggingface/stored_tokens"
      - "{home}/.cache/huggingface/token"
      - "{home}/.cargo/credentials"
      - "{home}/.cargo/credentials.toml"
      - "{home}/.config/gh"
      - "{home}/.config/git/credentials"
      - "{home}/.config/glab-cli"
      - "{home}/.gem/credentials"
      - "{home}/.git-credentials"
      - "{home}/.gradle/gradle.properties"
      - "{home}/.m2/settings.xml"
      - "{home}/.npmrc"
      - "{home}/.pypirc"
      # Password stores, browsers and what was typed in a shell
      - "{home}/.bash_history"
      - "{home}/.config/chromium"
      - "{home}/.config/google-chrome"
      - "{home}/.local/share/keyrings"
      - "{home}/.mozilla"
      - "{home}/.password-store"
      - "{home}/.zsh_history"
      - "{home}/Library/Application Support/Firefox"
      - "{home}/Library/Application Support/Google/Chrome"
      - "{home}/Library/Keychains"
      # The agents and Octroi
      - "{home}/.claude.json"
      - "{home}/.claude/.credentials.json"
      - "{home}/.codex/auth.json"
      - "{home}/.config/cursor/auth.json"
      - "{home}/.config/octroi"
      - "{home}/.copilot/config.json"
      - "{home}/.copilot/mcp-config.json"
      - "{home}/.gemini/mcp-oauth-tokens.json"
      - "{home}/.gemini/oauth_creds.json"
    sensitivity: critical
