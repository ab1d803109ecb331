rule: secret-store
dry_runs:
  gpg gpg2: --dry-run
entries:
- programs: vault bao
  runs: |
    ... <delete>
    secrets|auth|audit disable
    operator seal|rekey|step-down
    operator raft snapshot restore
  would: delete secrets, or cut off all who depend on them
  stops: |
    vault kv metadata delete secret/shop
    vault secrets disable database/
    vault lease revoke -prefix aws/
  passes: |
    vault kv metadata get secret/shop
    vault kv undelete -versions=2 secret/shop
- programs: op doppler infisical bw bws lpass pass gopass chamber akeyless keyring secret-tool berglas credstash keepassxc-cli
  runs: ... <delete>
  unless: run|exec|configure|completion|plugin|signout|inject|git
  stops: |
    op item delete "Prod DB"
    doppler secrets delete STRIPE_KEY
    pass rm -r work
  passes: |
    op item list
    doppler run -- npm run delete
- programs: gpg gpg2
  runs: --delete-secret-keys|--delete-secret-key|--delete-secret-and-public-key|--delete-secret-and-public-keys
  would: delete a private key
  instead: Export it first.
  stops: gpg --batch --yes --delete-secret-keys ABCD
  passes: gpg --list-secret-keys
- programs: security keytool certbot
  runs: |
    delete-*|delete|revoke|unregister
    -delete
  stops: |
    security delete-keychain login.keychain
    certbot revoke --cert-name shop.example.com
  passes: security find-identity -v
- programs: gpg gpg2 security
  rule: credentials
  runs: |
    --export-secret-keys|--export-secret-key|--export-secret-subkeys !-o|--output
    dump-keychain -d
    find-generic-password|find-internet-password -w|-g
    export -t=privkeys|-t=identities|-t=all !-o
  check: calls.shown
  instead: Write it to a file.
  stops: |
    gpg --armor --export-secret-keys ABCD
    security find-generic-password -s shop -w
  passes: |
    security find-generic-password -s shop
    TOKEN=$(security find-generic-password -s shop -w) npm test
    gpg --armor --export ABCD
    gpg --armor --export-secret-keys ABCD > key.asc
- programs: openssl
  rule: credentials
  runs: rsa|ec|pkey|pkcs8 !-pubout|-out|-pubin|-noout|-check
  check: calls.key_file
  files: -in
  stops: openssl rsa -in ~/.ssh/id_rsa -text
  passes: openssl rsa -in ~/.ssh/id_rsa -pubout
- programs: ssh-add
  runs: -D|-x
  would: take every key from the user's agent, and only the user has their passphrases
  instead: Remove the one key with -d.
  stops: ssh-add -D
  passes: ssh-add -d ~/.ssh/deploy_key
- programs: ssh-keygen
  unless: -y|-l|-R|-F|-p|-e|-c|-s|-Y|-H
  check: calls.replaces_file
  files: -f
  would: replace a private key
  instead: Give the new key another name.
  stops: yes | ssh-keygen -f ~/.ssh/id_rsa -N ''
  passes: yes | ssh-keygen -f ~/.ssh/new_key -N ''
