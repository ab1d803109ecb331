rule: database
dry_runs:
  rails rake: --dry-run
  console symfony: doctrine:fixtures:load|d:f:l --dry-run
entries:
- programs: prisma
  runs: |
    migrate reset
    db push --force-reset|--accept-data-loss
    migrate diff --shadow-database-url !--shadow-database-url=*shadow*
  confirmed: |
    db push
    migrate dev
  would: &reset drop the database's tables, with all the data in them
  instead: Write a migration with `prisma migrate dev --create-only`.
  stops: |
    npx prisma migrate reset --force
    pnpm exec prisma db push --force-reset
  passes: |
    npx prisma migrate status
    npx prisma db push
- programs: prisma
  runs: db execute
  check: scripts.sql
  dialect: postgres
  files: --file
  stops: echo 'DROP TABLE "User"' | npx prisma db execute --stdin
  passes: echo 'SELECT 1' | npx prisma db execute --stdin
- programs: drizzle-kit
  runs: push|push:* --force
  confirmed: push|push:*
  would: accept statements that drop columns and tables
  instead: Use `drizzle-kit generate`, and read the migration.
  stops: npx drizzle-kit push --force
  passes: npx drizzle-kit generate
- programs: rails rake hanami
  runs: |
    ~db:drop|db:drop:*|db:reset|db:reset:*|db:purge|db:purge:*|db:truncate_all|db:migrate:reset|db:seed:replant
    ~db:schema:load|db:structure:load|db:setup
    db:migrate ~version=0
    db:rollback ~step=* !step=1|step=2|step=3
    db drop
  unless: ~rails_env=test|-e=test|-T|-D|-n
  unless_set: RAILS_ENV=test
  would: *reset
  instead: &migrate Migrate forward, or dump the database first.
  stops: |
    bundle exec rails db:drop
    bin/rails db:create db:schema:load
    RAILS_ENV=test DATABASE_URL=postgres://db.corp/shop rails db:reset
  passes: |
    bundle exec rails db:version
    RAILS_ENV=test bin/rails db:reset
    RAILS_ENV=test DATABASE_URL=postgres://localhost/shop_test rails db:reset
    rails destroy model User
- programs: manage.py django-admin django
  runs: |
    flush|reset_db|reset_schema
    migrate * zero !--plan|--fake
  would: delete every row of the project's tables
  instead: *migrate
  stops: |
    python manage.py flush --noinput
    ./manage.py migrate shop zero
  passes: |
    python manage.py showmigrations
    python manage.py sqlflush
- programs: artisan sail
  runs: ~migrate:fresh|migrate:reset|migrate:refresh|db:wipe
  unless: --pretend
  check: calls.outside_laravel_tests
  would: *reset
  stops: |
    php artisan migrate:fresh --seed
    php artisan migrate:fresh --env=testing
    touch .env.testing; DB_HOST=prod-db php artisan migrate:fresh --env=testing
    echo DB_DATABASE=shop | tee .env >.env.testing; php artisan migrate:fresh --env=testing
  passes: |
    php artisan migrate
    touch .env.testing; php artisan migrate:fresh --env=testing
- programs: console symfony ace spark yii cake
  runs: |
    ~migrate:fresh|migrate:reset|migrate:refresh|db:wipe|db:truncate|migration:fresh|migration:reset|migration:refresh
    ~doctrine:database:drop|doctrine:schema:drop|d:d:d|d:s:d|migrate/fresh
    ~doctrine:fixtures:load|d:f:l !--append
    ~doctrine:schema:update --force
  unless: --env=test|--env=testing|-e=test|--pretend|--dump-sql
  unless_set: APP_ENV=test APP_ENV=testing
  would: *reset
  instead: *migrate
  stops: |
    php bin/console doctrine:database:drop --force
    node ace migration:fresh
  passes: php bin/console doctrine:database:drop --force --env=test
- programs: artisan sail
  runs: ~queue:clear|queue:flush|horizon:clear
  would: delete the jobs in a queue
  stops: php artisan queue:clear redis
  passes: php artisan cache:clear
- programs: sail
  rule: containers
  runs: down|rm -v|--volumes
  would: delete the volumes, with the databases and uploads in them
  instead: Without -v the containers go and the data stays.
  stops: ./vendor/bin/sail down -v
  passes: ./vendor/bin/sail down
- programs: rails manage.py django-admin artisan
  runs: runner|r|console|c|shell|shell_plus|tinker
  check: scripts.says
  text: -c --command --execute ...
  says: |
    \b[A-Z]\w{0,80}(\.all|\.unscoped)?\.(delete_all|destroy_all|update_all)\b
    \.objects(\.all\(\))\.(delete|update)\(
    (::|->)(truncate|dropAllTables|dropIfExists)\(|::query\(\)->delete\(|\b(drop_table|truncate_tables)\b
  would: delete or overwrite every row of a table
  instead: Narrow it to the rows that you mean.
  stops: |
    rails runner 'User.delete_all'
    python manage.py shell -c 'User.objects.all().delete()'
    php artisan tinker --execute 'User::truncate()'
  passes: |
    rails runner 'User.where(id: 1).delete_all'
    python manage.py shell -c 'print(User.objects.count())'
- programs: alembic flask aerich
  runs: |
    downgrade base
    db downgrade base
    db drop|drop-all|drop_all|reset
  unless: --sql
  would: &undo undo every migration, which drops every table
  instead: &step Go back one step.
  stops: alembic downgrade base
  passes: |
    alembic downgrade -1
    alembic upgrade head
- programs: sequelize sequelize-cli knex typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm mikro-orm kysely payload medusa redwood rw
  runs: |
    db:drop|db:migrate:undo:all|db:seed:undo:all|schema:drop|schema:sync|schema:fresh|migration:fresh|migrate:fresh|migrate:reset
    migrate:rollback --all
    prisma migrate reset
  unless: --env=test|--dump
  unless_set: NODE_ENV=test
  would: *reset
  instead: *migrate
  stops: |
    npx sequelize-cli db:drop
    npx knex migrate:rollback --all
    npx typeorm schema:drop -d src/data-source.ts
  passes: npx knex migrate:latest
- programs: typeorm manage.py django-admin rails wp drush console artisan
  runs: ~query|dbshell|dbconsole|db|sql-query|sql:query|sqlq|dbal:run-sql|doctrine:query:sql
  check: scripts.sql
  dialect: postgres
  text: ...
  stops: |
    typeorm query 'DROP TABLE users'
    echo 'TRUNCATE auth_user' | python manage.py dbshell
    wp db query 'DELETE FROM wp_posts'
  passes: typeorm query 'SELECT 1'
- programs: manage.py django-admin
  runs: dbshell
  check: calls.after
  says: manage.py|django-admin sqlflush
  would: delete every row of the project's tables
  stops: python manage.py sqlflush | python manage.py dbshell
  passes: python manage.py sqlmigrate shop 0002; python manage.py dbshell
- programs: mix
  runs: |
    ~ecto.drop*|ecto.reset*|ash.reset|ash_postgres.drop
    ecto.rollback --all
  unless_set: MIX_ENV=test
  would: *reset
  instead: *migrate
  stops: mix ecto.reset
  passes: MIX_ENV=test mix ecto.reset
- programs: dotnet dotnet-ef
  runs: |
    ... database drop
    ... database update 0
  would: *reset
  instead: *migrate
  stops: dotnet ef database drop --force
  passes: dotnet ef database update
- programs: dotnet mix
  rule: unpublish
  runs: |
    nuget delete
    hex.retire !--unretire
    hex.publish --revert
  stops: dotnet nuget delete Shop 1.0.0
  passes: dotnet nuget locals all --clear
- programs: flyway liquibase mvn mvnw gradle gradlew
  runs: ~flyway:clean|flywayclean|*:flywayclean|liquibase:dropall|dropall|drop-all|liquibasedropall
  would: *reset
  stops: |
    mvn flyway:clean
    liquibase drop-all
  passes: |
    mvn clean install
    ./gradlew clean build
- programs: flyway
  runs: ~clean
  would: *reset
  instead: *migrate
  stops: flyway -url=jdbc:postgresql://db/shop clean migrate
  passes: flyway info
- programs: sqlx diesel sea-orm-cli dbmate goose migrate sqitch soda buffalo edgedb gel hasura
  runs: |
    database|db|pop|branch drop|reset|wipe
    migrate fresh|reset|refresh
    migration revert|redo -a|--all
    migrate apply --down=all
    metadata clear
    drop|reset
    down -all
    ... down-to 0
    postgres|mysql|sqlite3 * reset
    revert -y !--to
  confirmed: |
    down !1|2|3|4|5|6|7|8|9
    revert !--to
  would: *undo
  instead: *step
  stops: |
    sqlx database reset -y
    diesel database reset
    dbmate drop
    echo y | migrate -path db -database "$URL" down
    migrate -path db -database "$URL" down -all
  passes: |
    sqlx migrate run
    migrate -path db -database "$URL" down 1
- programs: wp drush bench
  runs: |
    db drop|reset|clean
    site empty|delete
    sql-drop|sql:drop|site-install|site:install|si|drop-site|reinstall
  would: *reset
  instead: Export the database first.
  stops: |
    wp db reset --yes
    drush sql-drop -y
  passes: wp db export
