rule: unpublish
dry_runs:
  npm pnpm: unpublish|deprecate --dry-run
  jf jfrog conan: --dry-run
entries:
- programs: npm pnpm yarn bun
  runs: |
    unpublish|deprecate
    dist-tag|dist-tags|tag|owner|author|team|org|ogr rm|remove|destroy
    npm tag remove
    access|token revoke
  would: take a package, or access to it, away from its users
  instead: Publish a fixed version.
  stops: |
    npm unpublish shop-sdk --force
    npm dist-tag rm shop-sdk latest
  passes: |
    npm view shop-sdk
    npm rm lodash
    npm unpublish shop-sdk --dry-run
- programs: cargo gem
  runs: |
    yank !--undo
    owner -r|--remove
  would: take a version away from its users
  instead: Publish a fixed version.
  stops: |
    cargo yank --version 1.0.1
    gem yank shop -v 1.0.1
  passes: cargo yank --version 1.0.1 --undo
- programs: cargo
  rule: database
  runs: sqlx database|db drop|reset
  would: drop the database, with all the data in it
  stops: cargo sqlx database reset -y
  passes: cargo sqlx prepare
- programs: nuget pod vsce ovsx anaconda conan devpi jf jfrog cloudsmith package_cloud
  runs: |
    delete|unpublish|yank
    trunk delete|deprecate
    rt del|delete
    remove -r|--remote
  stops: |
    pod trunk delete Shop 1.0.0
    vsce unpublish acme.shop
    jf rt del libs-release/shop/
  passes: pod install
- programs: skopeo crane regctl oras gcrane hub-tool
  runs: ... delete|rm
  would: delete an image from its registry
  stops: |
    skopeo delete docker://registry.example.com/shop:1
    regctl tag rm registry.example.com/shop:1
  passes: skopeo inspect docker://registry.example.com/shop:1
