# The described programs: which of their options are harmless, and which words name files or URLs.
# An option that is not listed is not covered. Octroi's docs/reference/programs.md explains the format.
# `octroi init --upgrade` replaces this file, so put your own under `programs` in octroi/data.yaml.

# The shell's built-ins, and programs that touch no file

":": { style: none, operands: text... }
"true": {}
"false": {}
echo: { style: none, operands: text... }
printf: { style: posix, operands: printf-format text... }
exit: { operands: number }
set: { style: none, operands: text... } # All but -e, -u, -x and pipefail is unreadable.
pwd: { flags: -L -P }
sleep: { operands: number... }
command: { style: posix, flags: -v -V, operands: text... }
type: { style: posix, flags: -a -p -t -P, operands: text... }
which: { flags: -a, operands: text... }
whoami: {}
hostname: {}
nproc: { flags: --all }
id: { flags: -g -G -n -r -u }
uname: { flags: -a -m -n -o -p -r -s -v --all }
date:
  flags: -u -R -I[=] --utc --iso-8601[=]
  options: { -d --date --rfc-3339: text }
  operands: date-format
seq: { style: posix, flags: -w, options: { -f -s: text }, operands: number... }
basename: { flags: -a -z, options: { -s --suffix: text }, operands: text... }
dirname: { flags: -z, operands: text... }
tr: { style: posix, flags: -c -C -d -s -t --complement --delete --squeeze-repeats, operands: text... }
test: &test
  style: whole
  flags: -a -o -n -z -eq -ne -lt -le -gt -ge
  options: { -d -e -f -h -L -r -s -w -x: read }
  operands: text...
"[": *test

# Listing names

ls:
  harmless: true
  flags:
    - -1 -a -A -b -B -c -C -d -f -F -g -G -h -i -k -l -m -n -N -o -p -q -Q -r -R -s -S -t -u -U -v -x -X
    - --all --almost-all --classify[=] --color[=] --directory --full-time --group-directories-first
    - --human-readable --inode --recursive --reverse --si --size --file-type --no-group --numeric-uid-gid
  options: { -I --block-size --format --hide --ignore --sort --time --time-style: text }
  synonyms: -a|--all -A|--almost-all -d|--directory -R|--recursive
  unportable: { -I: write --ignore }
  operands: read...
find:
  style: whole
  flags:
    - -a -and -o -or -not -depth -empty -executable -false -ls -mount -print -print0 -prune -quit -readable -true
    - -writable -xdev -daystart -nogroup -nouser
  options:
    -name -iname -path -ipath -wholename -regex -iregex -regextype -type -perm -user -group -printf -newermt: text
    -lname -ilname -iwholename: text
    -maxdepth -mindepth -size -mtime -mmin -atime -amin -ctime -cmin -links -uid -gid: number
    -newer: read
  operands: read...
tree:
  style: whole
  flags: -a -C -d -D -f -F -h -i -J -n -p -r -s -t --dirsfirst --du --gitignore --noreport --prune
  options: { -L -aL -dL --filelimit: number, -I -P --charset: text }
  operands: read...
du:
  flags: -a -b -c -h -k -m -s -S -x --all --apparent-size --bytes --human-readable --summarize --total --inodes --si
  options: { -d --max-depth: number, -t --exclude --threshold: text }
  operands: read...
df: { flags: -a -h -H -i -k -l -P -T --human-readable, operands: read... }
stat: { harmless: true, flags: -L -t --terse, options: { -c --format --printf: text }, operands: read... }
realpath: { flags: -e -m -q -s -z, options: { --relative-to: read }, operands: read... }
readlink: { flags: -e -f -m -n -q -z, operands: read... }
tar:
  {
    style: tar,
    flags: -t -v -z -j -J --list --verbose --gzip,
    options: { -f --file: archive },
    synonyms: -c|--create -f|--file -t|--list -x|--extract|--get -C|--directory -P|--absolute-names,
    operands: text...,
  }

# Reading files

cat:
  {
    harmless: true,
    flags: -A -b -e -E -n -s -t -T -u -v --number --show-all --squeeze-blank,
    operands: read...,
  }
head:
  harmless: true
  flags: -NUM -q -v -z --quiet --verbose
  options: { -c -n --bytes --lines: number }
  operands: read...
tail:
  harmless: true
  flags: -NUM -f -F -q -v -z --follow[=] --quiet --verbose
  options: { -c -n --bytes --lines: number }
  synonyms: -f|-F|--follow -c|--bytes -n|--lines
  operands: read...
wc: { flags: -c -l -L -m -w --bytes --chars --lines --max-line-length --words, operands: read... }
nl: { harmless: true, flags: -p, options: { -b -n -s: text, -i -v -w: number }, operands: read... }
tac: { flags: -b -r, options: { -s: text }, operands: read... }
rev: { operands: read... }
cut:
  flags: -n -s -z --complement --only-delimited
  options: { -b -c -d -f --bytes --characters --delimiter --fields --output-delimiter: text }
  operands: read...
paste: { flags: -s -z --serial, options: { -d --delimiters: text }, operands: read... }
fold: { flags: -b -s, options: { -w --width: number }, operands: read... }
column: { flags: -t -x, options: { -o -s: text, -c: number }, operands: read... }
comm: { flags: -1 -2 -3 -z, operands: read... }
sort:
  flags:
    - -b -c -C -d -f -g -h -i -m -M -n -r -R -s -u -V -z --human-numeric-sort --ignore-case --numeric-sort
    - --reverse --stable --unique --version-sort --check --general-numeric-sort --zero-terminated
  options: { -k -t --key --field-separator: text, -o --output: write }
  synonyms: -o|--output
  operands: read...
uniq:
  flags: -c -d -D -i -u -z --count --ignore-case --repeated --unique
  options: { -f -s -w: number }
  operands: read output
cmp: { flags: -b -l -s --quiet --silent, options: { -n: number }, operands: read... }
diff: # -r follows links.
  flags:
    - -a -b -B -c -E -i -N -p -q -s -t -u -w -y -Z --brief --color[=] --ignore-all-space --ignore-case
    - --side-by-side --strip-trailing-cr --suppress-common-lines --unified[=]
    - -d --ignore-blank-lines --ignore-space-change --minimal --new-file --report-identical-files --text
  options: { -C -U -W --width: number, -I --label: text }
  synonyms: -N|--new-file -r|--recursive
  operands: compared...
file: { flags: -b -h -i -k -L --brief --mime --mime-encoding --mime-type, operands: read... }
od: { flags: -a -b -c -d -o -v -x, options: { -A -t: text, -j -N: number }, operands: read... }
xxd: { style: posix, options: { -c -g -l -s: number }, operands: read }
base64: { flags: -d --decode, options: { -w --wrap: number }, operands: read }
md5sum: &checksum { flags: -b -t -z --tag, operands: read... }
sha1sum: *checksum
sha256sum: *checksum
sha512sum: *checksum

# Searching and filtering

grep: &grep # -R follows links.
  flags:
    - -NUM -a -b -c -E -F -G -h -H -i -I -l -L -n -o -P -q -r -s -T -U -v -w -x -z -Z --color[=] --colour[=]
    - --count --extended-regexp --files-with-matches --files-without-match --fixed-strings --ignore-case
    - --invert-match --line-buffered --line-number --line-regexp --no-filename --no-messages --null
    - --only-matching --perl-regexp --quiet --recursive --text --with-filename --word-regexp
    - --basic-regexp --byte-offset --initial-tab --no-group-separator --null-data --silent
  options:
    -A -B -C -m --after-context --before-context --context --max-count: number
    -e --regexp --binary-files --exclude --exclude-dir --include --label --group-separator: text
    -f --file --exclude-from: read
  synonyms: -r|-R|--recursive|--dereference-recursive -e|--regexp -f|--file -i|--ignore-case -v|--invert-match
  unportable: { --context: write -C } # BSD's takes no separate value.
  operands: text read-tree...
  with:
    - { any: -e --regexp -f --file, operands: read-tree... }
    - { any: -r --recursive, default: . }
egrep: *grep
fgrep: *grep
rg: # -L follows links. --pre, -z and --hostname-bin run programs.
  flags:
    - -. -0 -a -b -c -F -H -i -I -l -n -N -o -p -P -q -s -S -u -U -v -w -x --case-sensitive --column --count
    - --count-matches --files --files-with-matches --files-without-match --fixed-strings --heading --hidden
    - --ignore-case --invert-match --json --line-number --line-regexp --multiline --multiline-dotall --no-config
    - --no-filename --no-heading --no-ignore --no-ignore-vcs --no-line-number --no-messages --null
    - --only-matching --pcre2 --pretty --quiet --smart-case --stats --text --trim --vimgrep --with-filename
    - --word-regexp --binary --byte-offset --crlf --glob-case-insensitive --include-zero --max-columns-preview
    - --no-context-separator --no-ignore-dot --no-ignore-global --no-ignore-parent --no-require-git --null-data
    - --passthru --type-list --unrestricted
  options:
    -A -B -C -d -j -m -M --after-context --before-context --context --max-columns --max-count --max-depth: number
    -e -g -r -t -T --color --glob --iglob --max-filesize --regexp --replace --sort --sortr --type --type-not: text
    -E --colors --context-separator --encoding --engine --type-add: text
    -f --file: read
  synonyms: -.|--hidden -e|--regexp -f|--file -g|--glob -L|--follow -u|--unrestricted -z|--search-zip
  operands: text read-tree...
  default: .
  reads_pipe: true
  with:
    - { any: -e --regexp -f --file, operands: read-tree... }
    - any: --files
      operands: read...
      reads_pipe: false
      # Whichever of these comes last decides whether rg lists or searches.
      refuses: -c -l --count --count-matches --files-with-matches --files-without-match --json
sed:
  flags: -E -n -r -s -u -z --null-data --quiet --regexp-extended --separate --silent
  options:
    -e --expression: sed-script
    -i[=] --in-place[=]: in-place
  synonyms: -e|--expression -f|--file -i|-I|--in-place -n|--quiet|--silent
  operands: sed-script read...
  with: [{ any: -e --expression, operands: read... }]
awk:
  style: posix
  options: { -F -v: text }
  operands: awk-script read...
jq:
  flags:
    - -a -c -C -e -j -M -n -r -R -s -S --compact-output --exit-status --join-output --null-input --raw-input
    - --raw-output --slurp --sort-keys --tab --ascii-output --color-output --monochrome-output --stream
  options: { --indent: number, --arg --argjson: text text, --rawfile --slurpfile: text read }
  operands: jq-filter read...

# Changing files

mkdir:
  {
    flags: -p -v --parents --verbose,
    options: { -m --mode: text },
    synonyms: -m|--mode -p|--parents,
    operands: write...,
  }
touch: { flags: -a -c -m --no-create, options: { -d -t --date: text, -r: read }, operands: write... }
tee: { flags: -a -i --append, synonyms: -a|--append, operands: write... }
chmod: { flags: -c -f -R -v --recursive, synonyms: -R|--recursive, operands: text write-tree... }
rm:
  flags: -d -f -i -r -R -v --force --recursive --verbose
  synonyms: -d|--dir -f|--force -r|-R|--recursive -v|--verbose
  operands: remove...
rmdir: { flags: -v --ignore-fail-on-non-empty, operands: remove... }
cp:
  flags: -a -f -i -n -p -r -R -u -v --update --archive --force --no-clobber --recursive --verbose
  synonyms: -a|--archive -f|--force -L|--dereference -r|-R|--recursive -s|--symbolic-link -t|--target-directory
  unportable: { -r: write -R } # On macOS it follows links.
  operands: read... destination
  with: [{ any: -a -r -R --archive --recursive, operands: read-tree... destination }]
mv:
  {
    flags: -f -i -n -u -v --force --no-clobber --verbose,
    synonyms: -f|--force -t|--target-directory,
    operands: move... destination,
  }

# The network

curl: # -L follows a redirect to any host.
  flags: -f -G -i -I -N -s -S -v --compressed --fail --fail-with-body --get --head --http1.1 --http2 --include --no-progress-meter --verbose --show-error --silent
  options:
    -m --connect-timeout --max-time --retry: number
    -A -r -X --data-raw --range --request --user-agent: text
    -d -H -w --data --data-binary --header --json --write-out: curl-text
    -D -o --dump-header --output: output
    --url: url
  synonyms: >-
    -d|--data|--data-ascii|--data-binary|--data-raw|--data-urlencode -F|--form -H|--header -k|--insecure -K|--config
    -L|--location -o|--output -O|--remote-name -T|--upload-file -u|--user -x|--proxy -X|--request
  operands: url...

# Git. Its own .git is no target, and :/ is the whole repository.

git: { flags: -P --no-optional-locks --no-pager --version, options: { -C: folder } }
git status:
  flags: -b -s -u[=] -z --branch --ignored[=] --long --porcelain[=] --short --show-stash --untracked-files[=] --ignore-submodules[=] --no-renames
  paths: read
git diff:
  flags:
    - &patch >-
      -p -u -U[=] -W --check --color-words[=] --function-context --patch --patch-with-stat --unified[=]
      --word-diff[=]
    - &names --compact-summary --name-only --name-status --numstat --shortstat --stat[=] --summary
    - &diff >-
      -b -M[=] -w -z --color[=] --find-renames[=] --histogram --ignore-all-space
      --ignore-blank-lines --ignore-space-change --minimal --no-color --no-ext-diff --no-prefix --no-renames
      --no-textconv --patience --color-moved[=] --dirstat[=] --ignore-cr-at-eol --ignore-space-at-eol
      --ignore-submodules[=] --no-color-moved --pickaxe-regex --relative
    - -R --cached --exit-code --merge-base --no-index --quiet --staged
  options: { -G -S --diff-algorithm --diff-filter: text, --stat-count --stat-width: number }
  operands: revision...
  paths: read-tree
  default: ":/"
  with:
    - {
        any: --compact-summary --name-only --name-status --numstat --shortstat --stat --summary --quiet,
        paths: read,
        default: "",
      }
    - &contents
      any: -p -u -U -W -G -S --check --color-words --function-context --patch --patch-with-stat --unified --word-diff
      paths: read-tree
      default: ":/"
    - { any: --no-index, operands: read-tree..., paths: read-tree, default: "" }
git log:
  flags:
    - *patch
    - *names
    - *diff
    - &history >-
      -NUM -E -i --abbrev-commit --abbrev[=] --all --branches[=] --date-order --decorate[=] --first-parent
      --format[=] --graph --left-right --merges --no-decorate --no-merges --oneline --pretty[=] --relative-date
      --remotes[=] --reverse --tags[=] --topo-order -F --all-match --ancestry-path --author-date-order --boundary
      --cherry-mark --cherry-pick --extended-regexp --fixed-strings --full-history --invert-grep --left-only
      --no-abbrev-commit --no-walk[=] --not --parents --regexp-ignore-case --right-only --simplify-by-decoration
      --source
    - -g -s --follow --no-patch --walk-reflogs
  options:
    -n --max-count --skip: number
    -G -S --after --author --before --committer --date --diff-filter --grep --since --until: text
    -L: line-range
  operands: revision...
  paths: read
  with: [*contents]
git show:
  flags: [*patch, *names, *diff, *history, -q -s --no-patch --quiet]
  options: { --date --diff-filter: text }
  operands: object...
  paths: read-tree
  default: ":/"
  with:
    - {
        any: --compact-summary --name-only --name-status --numstat --shortstat --stat -s --no-patch,
        paths: read,
        default: "",
      }
    - *contents
git blame:
  flags: -e -f -l -n -p -s -t -w -M[=] --abbrev[=] --line-porcelain --porcelain --root --show-email
  options: { -L --date --since: text }
  operands: revision...
  paths: read
git grep:
  flags:
    - -NUM -c -E -F -h -H -i -I -l -L -n -o -p -P -q -v -w -W --break --cached --color[=] --count
    - --files-with-matches --heading --ignore-case --line-number --name-only --untracked --and --not --or --all-match
    - --column --extended-regexp --files-without-match --fixed-strings --full-name --invert-match --no-color
    - --only-matching --perl-regexp --quiet --show-function --word-regexp
  options: { -A -B -C -m --context --max-count --max-depth: number, -e: text }
  operands: text revision...
  paths: read-tree
  default: .
  with: [{ any: -e, operands: revision... }]
git ls-files:
  flags:
    - -c -d -i -m -o -t -v -z --cached --deleted --directory --eol --error-unmatch --exclude-standard --full-name
    - --ignored --modified --others
  paths: read
git ls-tree: # It prints object ids, by which other commands print a file.
  flags: -d -l -r -t -z --long --name-only
  operands: revision
  paths: read-tree
  default: ":/"
  with: [{ any: --name-only, paths: read, default: "" }]
git check-ignore: { flags: -n -q -v --no-index --quiet --verbose, paths: read }
git config: { flags: --get --get-all --global --local, operands: git-setting } # With one operand, it only prints.
git rev-parse:
  flags:
    - -q --abbrev-ref[=] --absolute-git-dir --git-common-dir --git-dir --is-bare-repository --is-inside-work-tree
    - --is-shallow-repository --quiet --short[=] --show-cdup --show-prefix --show-toplevel --symbolic-full-name --verify
  operands: revision...
git rev-list:
  flags: [*history, --count]
  options: &commits
    -n --max-count --skip: number
    --after --author --before --committer --date --grep --since --until: text
  operands: revision...
  paths: read
git merge-base: { flags: -a --all --fork-point --is-ancestor, operands: revision... }
git describe:
  flags: --abbrev[=] --all --always --contains --dirty[=] --exact-match --first-parent --long --tags
  options: { --exclude --match: text }
  operands: revision...
git shortlog:
  flags: -e -n -s --all --email --no-merges --numbered --summary
  options: { --after --author --before --grep --since --until: text }
  operands: revision...
  paths: read
git reflog: { flags: *history, options: *commits }
git reflog show: { flags: *history, options: *commits, operands: revision... }
git show-ref: { flags: -d -q --head --heads --quiet --tags --verify, operands: text... }
git for-each-ref: { options: { --count: number, --format --sort: text }, operands: text... }
git worktree list: { flags: -v --porcelain --verbose }
git remote: { flags: -v --verbose }
git remote get-url: { operands: text }
git branch: # It lists and creates. -d, -m and -f lose a branch.
  flags: -a -l -r -v --all --contains --list --merged --no-color --no-merged --remotes --show-current --verbose
  options: { --format --points-at --sort: text }
  synonyms: -d|--delete -f|--force -m|--move -D -M
  operands: text...
git tag:
  flags: -a -l -n[=] --annotate --contains --list --merged --no-merged --points-at
  options: { -m --format --message --sort: text }
  synonyms: -d|--delete -f|--force
  operands: text revision...
git add:
  flags: -A -f -n -N -u -v --all --dry-run --force --intent-to-add --renormalize --update --verbose
  synonyms: -A|--all -f|--force -u|--update
  paths: read
  with: [{ any: -f --force, paths: read-tree, default: ":/" }] # It stages what is ignored, such as secrets.
git commit: # -n skips the repository's hooks, and -v prints a patch.
  flags: -a -q -s --all --allow-empty --amend --no-edit --quiet --signoff --dry-run --no-gpg-sign --only --reset-author
  options: { -C -m --author --date --fixup --message --squash --trailer: text, -F --file: read }
  synonyms: -a|--all -m|--message -n|--no-verify --amend
  paths: read
git rm:
  flags: -f -n -q -r --cached --dry-run --force --ignore-unmatch --quiet
  synonyms: -f|--force
  paths: remove
  with: [{ any: --cached, paths: read }]
git mv: { flags: -f -v --force, operands: move... destination }
git restore:
  flags: -q -S -W --ours --quiet --staged --theirs --worktree
  options: { -s --source: revision }
  synonyms: -s|--source -S|--staged -W|--worktree
  paths: write-tree
  with:
    - { any: -S --staged, paths: read }
    - { any: -W --worktree, paths: write-tree }
git reset:
  flags: -q --hard --mixed --quiet --soft
  operands: revision...
  paths: read
  with: [{ any: --hard, paths: write-tree, default: ":/" }]
git checkout:
  flags: -q --detach --ours --quiet --theirs --track
  options: { -b: text }
  synonyms: -f|--force
  operands: revision...
  paths: write-tree
  default: ":/"
  with: [{ any: -b, operands: checkout, default: "" }]
git switch:
  {
    flags: -q --detach --quiet --track,
    options: { -c --create: text },
    synonyms: -c|--create -C|--force-create -f|--force|--discard-changes,
    operands: checkout,
  }
git clean:
  flags: -d -f -n -q -x -X --dry-run --force --quiet
  options: { -e --exclude: text }
  synonyms: -e|--exclude -f|--force -n|--dry-run
  paths: remove
  default: .
  with: [{ any: -n --dry-run, paths: read }]
git stash: &stash
  flags: -k -q -u --include-untracked --keep-index --quiet --staged
  options: { -m --message: text }
  synonyms: -a|--all -u|--include-untracked
  paths: write-tree
  default: ":/"
git stash push: *stash
git stash list: { flags: *history, options: *commits }
git stash show: # Any option makes it print a patch, unless one asks for names.
  flags: [*patch, *names, *diff]
  operands: text
  paths: read
  with:
    - { any: *diff, paths: read-tree, default: ":/" }
    - { any: *names, paths: read, default: "" }
    - *contents
git stash pop: &unstash { flags: -q --index, operands: text, paths: write-tree, default: ":/" }
git stash apply: *unstash

# Git's remote subcommands. --upload-pack, --receive-pack and --exec run programs.

git fetch:
  flags: -p -q -t -v --all --dry-run --no-tags --prune --quiet --tags --unshallow --verbose
  options: { --deepen --depth: number }
  synonyms: -f|--force -p|--prune -t|--tags
  operands: remote refspec...
git ls-remote:
  flags: -h -q -t --branches --exit-code --heads --quiet --refs --symref --tags
  options: { --sort: text }
  operands: remote text...
git remote show: { flags: -n, operands: remote... }
git pull:
  flags: -p -q -r -v --autostash --ff --ff-only --no-edit --no-ff --no-rebase --prune --quiet --rebase --tags --verbose
  synonyms: -f|--force -r|--rebase
  operands: remote refspec...
git push: # Forcing and deleting lose commits.
  flags: -n -q -u -v --all --atomic --dry-run --follow-tags --porcelain --quiet --set-upstream --tags --verbose
  options: { -o --push-option: text }
  synonyms: -d|--delete -f|--force -n|--dry-run -u|--set-upstream --force-with-lease --mirror --no-verify --prune
  operands: remote refspec...

# GitHub's gh. --web and --editor start programs, --hostname sends the token elsewhere, and --show-token prints it.

gh: { flags: --version }
gh auth status: { flags: -a --active, synonyms: -t|--show-token }
gh api: # The entry `gh api` covers only requests that read. `gh api ...` covers the rest too.
  flags: -i --help --include --paginate --silent --slurp
  options:
    -p -t --cache --preview --template: text
    -q --jq: gh-filter
    -X --method: gh-method
    -H --header: gh-header
    -f --raw-field: gh-field
    -F --field: gh-typed-field
    --input: gh-input
  synonyms: -f|--raw-field -F|--field -H|--header -q|--jq -X|--method
  operands: gh-endpoint...
gh pr view:
  flags: -c --comments --help
  options: { -t --json --template: text, -q --jq: gh-filter, -R --repo: gh-repository }
  operands: gh-name
gh pr list:
  flags: -d --draft --help
  options:
    -a -A -B -H -l -s -S -t --app --assignee --author --base --head --json --label --search --state --template: text
    -L --limit: number
    -q --jq: gh-filter
    -R --repo: gh-repository
gh pr diff:
  flags: --help --name-only --patch
  options: { -e --color --exclude: text, -R --repo: gh-repository }
  operands: gh-name...
gh pr checks:
  flags: --fail-fast --help --required --watch
  options: { -t --json --template: text, -i --interval: number, -q --jq: gh-filter, -R --repo: gh-repository }
  operands: gh-name
gh pr status:
  flags: -c --conflict-status --help
  options: { -t --json --template: text, -q --jq: gh-filter, -R --repo: gh-repository }
gh issue view:
  flags: -c --comments --help
  options: { -t --json --template: text, -q --jq: gh-filter, -R --repo: gh-repository }
  operands: gh-name
gh issue list:
  flags: --help
  options:
    -a -A -l -m -s -S -t --app --assignee --author --json --label --mention --milestone --search --state --template: text
    -L --limit: number
    -q --jq: gh-filter
    -R --repo: gh-repository
gh issue status:
  flags: --help
  options: { -t --json --template: text, -q --jq: gh-filter, -R --repo: gh-repository }
gh run view:
  flags: -v --exit-status --help --log --log-failed --verbose
  options:
    -t --json --template: text
    -a -j --attempt --job: number
    -q --jq: gh-filter
    -R --repo: gh-repository
  operands: number
gh run list:
  flags: -a --all --help
  options:
    -b -c -e -s -t -u -w --branch --commit --created --event --json --status --template --user --workflow: text
    -L --limit: number
    -q --jq: gh-filter
    -R --repo: gh-repository
gh run watch:
  flags: --compact --exit-status --help
  options: { -i --interval: number, -R --repo: gh-repository }
  operands: number
gh workflow list:
  flags: -a --all --help
  options: { -t --json --template: text, -L --limit: number, -q --jq: gh-filter, -R --repo: gh-repository }
gh workflow view:
  flags: -y --help --yaml
  options: { -r --ref: text, -R --repo: gh-repository }
  operands: text
gh release list:
  flags: --exclude-drafts --exclude-pre-releases --help
  options:
    -O -t --json --order --template: text
    -L --limit: number
    -q --jq: gh-filter
    -R --repo: gh-repository
gh release view:
  flags: --help
  options: { -t --json --template: text, -q --jq: gh-filter, -R --repo: gh-repository }
  operands: text
gh repo view:
  flags: --help
  options: { -b -t --branch --json --template: text, -q --jq: gh-filter }
  operands: gh-repository
gh repo list:
  flags: --archived --fork --help --no-archived --source
  options:
    -l -t --json --language --template --topic --visibility: text
    -L --limit: number
    -q --jq: gh-filter
  operands: text
gh label list:
  flags: --help
  options:
    -S -t --json --order --search --sort --template: text
    -L --limit: number
    -q --jq: gh-filter
    -R --repo: gh-repository
gh search code:
  flags: --help
  options:
    -t --extension --filename --json --language --match --owner --template: text
    -L --limit: number
    -q --jq: gh-filter
    -R --repo: gh-repository
  operands: text...
gh search commits:
  flags: --help
  options:
    -t --author --committer --json --order --owner --sort --template: text
    -L --limit: number
    -q --jq: gh-filter
    -R --repo: gh-repository
  operands: text...
gh search issues:
  flags: --help --include-prs
  options:
    -t --assignee --author --created --json --label --match --order --owner --sort --state --template --updated: text
    -L --limit: number
    -q --jq: gh-filter
    -R --repo: gh-repository
  operands: text...
gh search prs:
  flags: --draft --help --merged
  options:
    -t --assignee --author --created --json --label --order --owner --review-requested --sort --state --template: text
    -L --limit: number
    -q --jq: gh-filter
    -R --repo: gh-repository
  operands: text...
gh search repos:
  flags: --help
  options:
    -t --json --language --order --owner --sort --stars --template --topic: text
    -L --limit: number
    -q --jq: gh-filter
  operands: text...

# These change something on GitHub, or in the checkout.

gh pr create:
  flags: -d -f --draft --dry-run --fill --fill-first --fill-verbose --help
  options:
    -a -b -B -H -l -m -r -t --assignee --base --body --head --label --milestone --reviewer --title: text
    -R --repo: gh-repository
    -F -T --attach --body-file --template: gh-input
gh pr edit:
  flags: --help
  options:
    -b -B -m -t --add-assignee --add-label --add-reviewer --base --body --milestone --remove-label --title: text
    -R --repo: gh-repository
    -F --attach --body-file: gh-input
  operands: gh-name
gh pr comment:
  flags: --edit-last --help
  options: { -b --body: text, -R --repo: gh-repository, -F --attach --body-file: gh-input }
  operands: gh-name
gh pr review:
  flags: -a -c -r --approve --comment --help --request-changes
  options: { -b --body: text, -R --repo: gh-repository, -F --body-file: gh-input }
  synonyms: -a|--approve -r|--request-changes
  operands: gh-name
gh pr merge:
  flags: -d -m -r -s --auto --delete-branch --help --merge --rebase --squash
  options:
    -b -t --body --match-head-commit --subject: text
    -R --repo: gh-repository
    -F --body-file: gh-input
  synonyms: -d|--delete-branch -m|--merge -r|--rebase -s|--squash --admin
  operands: gh-name
gh pr close:
  flags: -d --delete-branch --help
  options: { -c --comment: text, -R --repo: gh-repository }
  synonyms: -d|--delete-branch
  operands: gh-name
gh pr reopen:
  flags: --help
  options: { -c --comment: text, -R --repo: gh-repository }
  operands: gh-name
gh pr ready:
  flags: --help --undo
  options: { -R --repo: gh-repository }
  operands: gh-name
gh pr checkout:
  flags: --detach --help
  options: { -b --branch: text, -R --repo: gh-repository }
  synonyms: -f|--force
  operands: gh-name
gh issue create:
  flags: --help
  options:
    -a -b -l -m -t --assignee --body --label --milestone --title: text
    -R --repo: gh-repository
    -F --attach --body-file: gh-input
gh issue edit:
  flags: --help
  options:
    -b -m -t --add-assignee --add-label --body --milestone --remove-label --title: text
    -R --repo: gh-repository
    -F --attach --body-file: gh-input
  operands: gh-name...
gh issue comment:
  flags: --edit-last --help
  options: { -b --body: text, -R --repo: gh-repository, -F --attach --body-file: gh-input }
  operands: gh-name
gh issue close:
  flags: --help
  options: { -c -r --comment --reason: text, -R --repo: gh-repository }
  operands: gh-name
gh issue reopen:
  flags: --help
  options: { -c --comment: text, -R --repo: gh-repository }
  operands: gh-name
gh run rerun:
  flags: -d --debug --failed --help
  options: { -j --job: number, -R --repo: gh-repository }
  operands: number
gh run cancel:
  flags: --help
  options: { -R --repo: gh-repository }
  operands: number
gh workflow run:
  flags: --help
  options: { -f -r --raw-field --ref: text, -R --repo: gh-repository, -F --field: gh-typed-field }
  operands: text
gh release create:
  flags: -d -p --draft --generate-notes --help --latest --prerelease --verify-tag
  options: { -n -t --notes --target --title: text, -R --repo: gh-repository, -F --notes-file: gh-input }
  operands: text read...
gh release upload:
  flags: --clobber --help
  options: { -R --repo: gh-repository }
  operands: text read...
