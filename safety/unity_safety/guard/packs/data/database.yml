rule: database
dry_runs:
  bq: query --dry_run
  kafka-consumer-groups: --dry-run
entries:
- programs: psql pgcli usql cockroach ysqlsh vsql
  check: scripts.sql
  dialect: postgres
  text: -c --command -e --execute
  files: -f --file
  stops: |
    psql shop -c "DROP TABLE invoices"
    psql -h db.example.com -tAc 'delete from users'
    psql -h "$NOT_SET_HERE" -c 'delete from users'
    echo 'TRUNCATE customers CASCADE' | psql "$DATABASE_URL"
    cockroach sql --execute="UPDATE accounts SET balance = 0"
  passes: |
    psql shop -c "SELECT 'DROP TABLE invoices'"
    psql shop -c "DELETE FROM users WHERE id = 7"
    psql -c BEGIN -c 'DELETE FROM users' -c ROLLBACK
- programs: mysql mariadb mycli mysqlsh dolt
  check: scripts.sql
  dialect: mysql
  text: -e -q --query --execute --init-command
  files: -f --file
  stops: mysql -uroot -e 'DROP DATABASE `shop`'
  passes: mysql -uroot -e 'SHOW TABLES'
- programs: sqlcmd osql mssql-cli invoke-sqlcmd
  check: scripts.sql
  dialect: tsql
  text: -Q -q -query
  files: -i -inputfile
  stops: sqlcmd -S db -Q "USE shop DROP TABLE [users]"
  passes: sqlcmd -S db -Q "SELECT [drop] FROM users"
- programs: sqlplus sqlcl isql
  check: scripts.sql
  dialect: oracle
  files: .sql
  stops: echo 'DROP USER shop CASCADE;' | sqlplus -s admin@db
  passes: echo 'SELECT 1 FROM dual;' | sqlplus -s admin@db
- programs: clickhouse clickhouse-client
  check: scripts.sql
  dialect: clickhouse
  text: -q --query
  files: --queries-file
  stops: clickhouse-client -q 'TRUNCATE TABLE events'
  passes: clickhouse-client -q 'SELECT count() FROM events'
- programs: snowsql snow cqlsh trino presto beeline hive spark-sql impala-shell influx
  check: scripts.sql
  dialect: snowflake
  text: -q --query -e --execute -execute
  files: -f --file --filename
  stops: |
    snow sql -q 'DROP SCHEMA analytics'
    cqlsh -e 'DROP KEYSPACE shop'
  passes: cqlsh -e 'DESCRIBE KEYSPACES'
- programs: db2
  check: scripts.sql
  dialect: postgres
  text: ...
  files: -f
  stops: db2 'DROP DATABASE shop'
  passes: db2 'LIST TABLES'
- programs: bq
  runs: query
  check: scripts.sql
  dialect: bigquery
  text: ...
  stops: bq query --use_legacy_sql=false 'DELETE FROM shop.orders WHERE true'
  passes: bq query --dry_run 'DROP TABLE shop.orders'
- programs: sqlite3 sqlite duckdb litecli
  check: scripts.sql_on_file
  dialect: sqlite
  text: -cmd -c -e ...
  files: -init -f
  stops: sqlite3 ~/Documents/library.db 'DELETE FROM books'
  passes: |
    sqlite3 data/app.db 'UPDATE accounts SET balance = 0'
    sqlite3 :memory: 'CREATE TABLE t(a); UPDATE t SET a = 0'
- programs: dropdb dropuser pg_dropcluster pg_resetwal
  unless: -V|--version|-n
  would: drop it, with all the data in it
  instead: Run pg_dump first.
  stops: dropdb --if-exists shop
  passes: dropdb --help
- programs: pg_restore
  runs: -c|--clean -d|--dbname
  would: &replace drop what the database holds now before restoring
  instead: Restore into a new database.
  stops: pg_restore --clean -d shop dump.pgc
  passes: pg_restore -d shop_copy dump.pgc
- programs: mongorestore mongoimport
  runs: --drop
  would: *replace
  instead: Restore into a new database.
  stops: mongorestore --drop dump/
  passes: mongoimport -d shop -c users users.json
- programs: mysqladmin mariadb-admin
  runs: drop|shutdown
  stops: mysqladmin -u root -f drop shop
  passes: mysqladmin -u root status
- programs: redis-cli valkey-cli keydb-cli iredis
  check: scripts.lines
  says: |
    flushall|flushdb|shutdown|swapdb|ft.dropindex
    debug segfault|sleep|reload|crash-and-recover
    cluster reset|flushslots
    config set dir|dbfilename|appendonly|save|maxmemory|maxmemory-policy
    script flush
    acl deluser
    xtrim * maxlen 0
    call * flushall|flushdb
    replicaof|slaveof !one
    function flush
    del|unlink ~*<unknown>*
    eval ~*flushall*|*flushdb*|*del*'keys'*|*'keys'*del*
  would: empty or stop the store
  instead: Delete the keys that you mean, by name.
  stops: |
    redis-cli -n 2 flushdb
    redis-cli -h cache.example.com FLUSHALL ASYNC
    echo FLUSHALL | redis-cli
    redis-cli --scan --pattern 'user:*' | xargs redis-cli del
  passes: |
    redis-cli -n 2 dbsize
    redis-cli get flushall
    redis-cli del session:1
- programs: mongosh mongo
  check: scripts.says
  text: --eval
  files: -f --file .js
  says: |
    \.(dropDatabase|drop|dropCollection|dropIndexes|dropAllUsers|dropUser|shutdownServer)\s*+\(
    \.(deleteMany|remove)\s*+\(\s*+(\{\s*+\})?\s*+[,)]
    \.updateMany\s*+\(\s*+\{\s*+\}\s*+,
    Command\s*+\(\s*+\{\s*+["']?(drop|dropDatabase|shutdown)\b
  would: drop a database or a collection, or change all its documents
  instead: Give a filter, or run mongodump first.
  stops: |
    mongosh shop --eval "db.dropDatabase()"
    mongosh shop --quiet --eval 'db.getCollection("users").deleteMany({ })'
  passes: |
    mongosh shop --eval "db.stats()"
    mongosh shop --eval 'db.users.deleteMany({name: "x"})'
    mongosh shop --eval 'print("never call db.dropDatabase()")'
- programs: cypher-shell
  check: scripts.says
  text: ...
  files: -f --file
  says: |
    (?i)match\s*+\(\w{1,40}(:\w{1,80})?\)\s*+(detach\s+)?delete\b
    (?i)\bdrop\s+database\b
  stops: cypher-shell 'MATCH (n) DETACH DELETE n'
  passes: cypher-shell 'MATCH (n) RETURN count(n)'
- programs: bq cbt snow cockroach influx etcdctl nodetool neo4j-admin zkcli cassandra-cli couchbase-cli
  runs: |
    ... <delete>
    deletetable|deleteall|deleteallrows|deleteinstance|removenode|assassinate|bucket-delete|bucket-flush
    snapshot restore
    ~load|restore|cp|query --replace|--overwrite-destination
  unless: config|flush|sql
  stops: |
    bq rm -r -f shop
    etcdctl del --prefix /
    influx bucket delete -n metrics
  passes: |
    bq ls
    nodetool flush
- programs: kafka-topics kafka-consumer-groups kafka-configs kafka-acls kafka-storage
  runs: |
    --delete|--delete-offsets|--delete-config|--remove
    --reset-offsets --execute
    format
  would: delete a topic's messages, or what its consumers depend on
  stops: kafka-topics.sh --bootstrap-server k:9092 --delete --topic orders
  passes: kafka-consumer-groups.sh --group g --reset-offsets --to-earliest
- programs: kafka-delete-records
  runs: --offset-json-file
  stops: kafka-delete-records.sh --bootstrap-server k:9092 --offset-json-file o.json
  passes: kafka-delete-records.sh --version
- programs: rabbitmqctl rabbitmqadmin rpk nats pulsar-admin confluent kcl kaf celery rq temporal tctl airflow
  runs: |
    ... <delete>
    reset|force_reset|forget_cluster_node
    stream|kv|object|consumer rmm
    db reset|clean
  unless: context|profile|plugin|config|tasks|pub|sub|req|request
  would: delete queues or the messages and jobs in them
  stops: |
    rabbitmqctl purge_queue orders
    rpk topic delete orders
    nats stream rm ORDERS -f
    celery -A shop purge -f
  passes: rabbitmqctl list_queues
- programs: psql mysql mariadb
  unless: -c|--command|-f|--file|-e|--execute
  check: calls.after
  says: |
    pg_dump|pg_dumpall -c|--clean
    manage.py|django-admin sqlflush
    mysqldump|mariadb-dump !--no-create-info|-t|--skip-add-drop-table
  would: *replace
  instead: Restore into a new database.
  stops: |
    pg_dump --clean shop | psql staging
    mysqldump shop | mysql -h staging shop
  passes: pg_dump shop | psql shop_copy
- programs: pg_ctl
  runs: stop|kill -m=immediate|--mode=immediate|-m=i
  would: stop the server without a clean shutdown
  stops: pg_ctl stop -m immediate
  passes: pg_ctl stop -D data/pg
- programs: nc ncat netcat telnet socat
  check: scripts.lines
  says: |
    flushall|flushdb|flush_all|shutdown
    disable|del|shutdown server|frontend
    set server * state maint|drain
  would: empty or stop the service at that address
  stops: echo flush_all | nc cache.example.com 11211
  passes: echo stats | nc cache.example.com 11211
