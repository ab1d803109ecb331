rule: service
entries:
- programs: "*"
  check: long_tail
  # With these nouns, the milder verbs count too.
  says: |
    ... db|database|databases|bucket|buckets|volume|volumes|cluster|clusters|secret|secrets|backup|backups remove|rm|del
    ... index|indexes|indices|topic|topics|queue|queues|instance|instances|domain|domains|zone|zones remove|rm|del|flush
    ... host|hosts|server|servers|user|users|site|sites|record|records|certificate|certificates remove|rm|del
    remove|rm|del db|database|bucket|volume|cluster|secret|backup|index|topic|queue|instance|domain|zone
  # What belongs to a tool's own set-up on this machine.
  unless: |
    ~cache|caches|cache:*|config|config:*|alias|aliases|plugin|plugins|extension|extensions|completion|toolchain
    ~context|profile|worktree|bookmark|branch|stash|session|sessions|history|task|tasks|todo|note|hook|hooks|venv|env
    run|test|generate|g|search|grep|add|new|create|install|explain|doc|docs|ask|commit|capture|send
  names: >-
    git jj gt git-town git-lfs stg sl bzr fossil pre-commit lefthook husky port flatpak winget choco scoop nix nix-env
    nix-store pip pipx uv uvx poetry pipenv pdm hatch rye pixi conda mamba micromamba pyenv rbenv nvm fnm volta asdf
    mise sdk rustup go npx pnpx bunx composer bundle cpan opam stack cabal flutter dart zig make gmake just task cmake
    ninja meson bazel buck2 sbt ant xcodebuild xcrun simctl adb avdmanager sdkmanager emulator defaults plutil
    plistbuddy xattr gsettings dconf nmcli route forever supervisorctl screen zellij workmux pytest tox nox jest vitest
    mocha playwright cypress rspec phpunit behave ctest bats eslint prettier biome ruff black mypy tsc turbo nx lerna ng
    nest vite next jq yq xq dasel sd sed awk grep rg ag ack fd fzf ast-grep sg man tldr info which type whereis apropos
    claude codex gemini aider llm ollama code cursor vim nvim emacs open xdg-open say notify-send logger bd beads todo
    todoist zoxide direnv chezmoi stow tar zip 7z ffmpeg convert magick exiftool pandoc jupyter hugo unity env time
    timeout xargs sudo ssh sh bash zsh pwsh powershell cmd watch nohup rtk ghq copier cookiecutter agent-browser cloc
    tokei xdotool trash gio py pypy ipython perl lua rscript julia elixir
  instead: Check the account and the name first, or try the tool's dry run.
  stops: |
    acmectl projects delete shop
    hostly --token t destroy shop
    searchd-cli indexes:purge products
    acmectl database rm shop
  passes: |
    acmectl projects list
    acmectl create delete
    acmectl cache purge
    acmectl report --filter delete
    pip cache purge
    pytest -k delete
    ./bin/todo delete 3
    python cli.py delete 3
