rule: forge
entries:
- programs: gh glab tea
  runs: |
    repo|project delete|archive|transfer|rename
    release|issue|gist|label|project|run|ci|pipeline|milestone|snippet|schedule|codespace|cs|mr|discussion delete|delete-asset|rm
    secret|variable|ssh-key|gpg-key|deploy-key|token|runner delete|remove|revoke
    project item-delete|field-delete
    repo deploy-key|autolink delete
    repo edit --visibility
    repo sync --force
    workflow disable
  instead: Leave it to the user; the forge keeps no copy.
  stops: |
    gh release delete v2.0.0 --cleanup-tag -y
    gh secret delete NPM_TOKEN -R acme/shop
    glab variable delete TOKEN
    gh repo edit --visibility public
  passes: |
    gh release view v2.0.0
    gh pr merge 7 --squash --delete-branch
    gh issue create --title delete
    gh cache delete --all
- programs: gh glab
  runs: |
    api -X=delete|--method=delete
  # Branches have rules of their own.
  unless: ~*/git/refs/heads/*|*/labels/*|*/reactions/*|*/requested_reviewers|*/assignees|*/actions/caches*
  stops: |
    gh api -X DELETE repos/acme/shop
    glab api --method DELETE projects/1
  passes: |
    gh api repos/acme/shop
    gh api -X DELETE repos/acme/shop/issues/1/labels/bug
- programs: gh glab
  runs: api graphql
  check: scripts.says
  text: -f -F --field --raw-field
  says: \bmutation\b[^{]*+\{[\s\S]*?\b(\w*[dD]elete|\w*[dD]estroy)\w*\s*+\(
  stops: |
    gh api graphql -f query='mutation { deleteIssue(input:{issueId:"1"}) { clientMutationId } }'
  passes: |
    gh api graphql -f query='mutation { createIssue(input:{title:"delete (all) is broken"}) { issue { id } } }'
- programs: gitlab-runner circleci travis bk drone woodpecker-cli jenkins-cli jenkins jcli buildkite-agent semaphore sem
  runs: |
    unregister
    ... <delete>
  unless: config|completion|plugin|cache|local
  stops: |
    gitlab-runner unregister --all-runners
    circleci context remove-secret gh acme prod TOKEN
    jenkins-cli delete-job shop
  passes: circleci config validate
- programs: java
  runs: -jar=*jenkins-cli* ~delete-*|clear-queue
  stops: java -jar jenkins-cli.jar -s https://ci.example.com delete-job shop
  passes: java -jar jenkins-cli.jar list-jobs
- programs: svn p4 hg
  runs: |
    delete|del|rm|remove *://*
    obliterate -y
    strip --no-backup
    purge|clean !-p|--print
    revert -C|--no-backup|-R|--recursive
    update|up -C|--clean
  would: destroy work in a repository that no checkpoint covers
  stops: |
    svn delete https://svn.example.com/shop/trunk -m gone
    hg update -C
  passes: svn delete old.txt
- programs: bfg
  rule: git-history
  stops: bfg --delete-files id_rsa
  passes: bfg --help
