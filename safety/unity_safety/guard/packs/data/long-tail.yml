rule: service
entries:
- programs: "*"
  check: long_tail.deletes
  # With these nouns, the milder verbs count too. Some programs take the verb last in a word, or as an option.
  says: |
    ... db|database|databases|bucket|buckets|volume|volumes|cluster|clusters|secret|secrets|backup|backups remove|rm|del|reset
    ... index|indexes|indices|topic|topics|queue|queues|stream|streams|collection|collections remove|rm|del|flush|clear|empty
    ... host|hosts|server|servers|user|users|site|sites|record|records|instance|instances|domain|domains remove|rm|del
    ... zone|zones|route|routes|monitor|monitors|dashboard|dashboards|snapshot|snapshots|mailbox|webhook|webhooks remove|rm|del
    ... app|apps|service|services|deployment|deployments|table|tables|pipeline|pipelines|tenant|org|team remove|rm|del
    ... certificate|certificates|cert|certs|token|tokens|key|keys|apikey|api-key|api-keys remove|rm|del|revoke
    ... flag|flags|feature|features|toggle|toggles remove|rm|del|archive
    remove|rm|del db|database|bucket|volume|cluster|secret|backup|index|topic|queue|instance|domain|zone
    *-purge|*-destroy|*_purge|*_delete|*.delete|*-delete !soft-delete|soft_delete
    --delete|--delete-all|--destroy|--purge|--wipe
  # What belongs to a tool's own set-up on this machine.
  unless: |
    ~cache|caches|cache:*|config|config:*|alias|aliases|plugin|plugins|extension|extensions|completion|toolchain
    ~context|profile|worktree|bookmark|branch|stash|session|sessions|history|task|tasks|todo|note|hook|hooks|venv|env
    run|test|generate|g|search|grep|add|new|create|install|explain|doc|docs|ask|commit|capture|send
  names: >-
    jj gt git-town git-lfs stg sl bzr fossil pre-commit lefthook husky port flatpak winget choco scoop nix-env nix-store
    nvm sdk rustup cpan opam stack cabal flutter dart zig task ninja meson bazel buck2 sbt ant xcodebuild xcrun simctl
    avdmanager sdkmanager emulator defaults plutil plistbuddy xattr gsettings dconf nmcli route forever supervisorctl
    zellij workmux pytest tox nox jest vitest mocha playwright cypress rspec phpunit behave ctest bats eslint prettier
    biome ruff black mypy tsc nx ng nest vite next xq dasel ack fzf ast-grep sg man tldr info which type whereis apropos
    claude codex gemini aider llm ollama code cursor vim nvim emacs open xdg-open say notify-send logger bd beads todo
    todoist zoxide chezmoi stow ffmpeg convert magick exiftool pandoc jupyter hugo ghq copier cookiecutter agent-browser
    cloc tokei xdotool elixir swift watchman ccache expo unison mvnd awslocal tflocal cdklocal samlocal localstack
    azurite remove-variable remove-module remove-job remove-alias remove-event remove-typedata remove-psdrive
    remove-pssession remove-psbreakpoint remove-psreadlinekeyhandler unregister-event unregister-psrepository
    tailwindcss postcss ar stty
  instead: Check the account and the name first, or try the tool's dry run.
  stops: |
    acmectl projects delete shop
    hostly --token t destroy shop
    searchd-cli indexes:purge products
    acmectl database rm shop
    acmectl features archive new-cart
    acmectl zone-purge example.com
    acmectl --delete --name shop
    Remove-AzResourceGroup -Name shop -Force
    Unregister-ScheduledTask backup
  passes: |
    acmectl projects list
    acmectl create delete
    acmectl cache purge
    acmectl report --filter delete
    pip cache purge
    Remove-AzResourceGroup -Name shop -WhatIf
    Remove-Module shop
    remove-unused-imports src
    awslocal sqs delete-queue --queue-url u
    pytest -k delete
    ./bin/todo delete 3
    python cli.py delete 3
    tsx scripts/fixtures.ts --delete
