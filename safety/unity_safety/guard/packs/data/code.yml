rule: database
entries:
- programs: python python3 node nodejs tsx ts-node deno ruby php perl
  check: code.destroys
  text: -c -e -r --eval -p
  says: |
    \.(flushall|flushdb|flushAll|flushDb|drop_all|dropDatabase|drop_database|drop_collection|dropSchema)\(
    \.(deleteMany|delete_many)\(\s*+(\{\s*+\})?\s*+\)|\.objects\.all\(\)\.delete\(|\.sync\(\s*+\{\s*+force:\s*+true
    \.(delete_(bucket|objects|table|db_instance|db_cluster|stack|secret|volume)|terminate_instances|purge_queue)\(
    \.(dropTable|dropTableIfExists|dropAllTables|dropAllSchemas|dropCollection|drop_tables?|recursiveDelete)\(|\.drop\(\s*+\)|__table__\.drop\(
    \.query\(\w+\)\.delete\(|\bexecute\(\s*+(delete\(\w+\)|\w+\.delete\(\))\s*+\)|call_command\(\s*+["'](flush|reset_db)
    \b(db|tx)\.delete\([\w.]+\)(?!\s*+\.where)|\breset\(db,|\bdeleteFrom\([^()]+\)\s*+\.execute|\.delete\(\)\s*+\.(neq|not|gte?)\(
    \b(knex|db|trx)\([^()]+\)\s*+\.(del|delete|truncate)\(\s*+\)(?!\s*+\.where)|getRepository\(\w+\)\.clear\(|\.synchronize\(\s*+true
    \.destroy\(\s*+\{\s*+(where:\s*+\{\s*+\}|truncate:\s*+true)|\b([A-Z]\w+|sequelize)\.truncate\(
    \b[A-Z]\w{0,80}(\.all|\.unscoped)?\.(delete_all|destroy_all)\b|[A-Z]\w+\s*+\]\.each\(&:(delete|destroy)_all\)|\b(drop_table|truncate_tables)\b[ (]
    (::|\)->)(truncate|dropAllTables|dropIfExists)\(|::query\(\)->delete\(|::table\([^()]+\)->delete\(\)|Schema::drop
    \bnew\s+(Delete(Bucket|Objects|Table|DBInstance|DBCluster|Stack|Secret|Volume)|TerminateInstances|PurgeQueue)Command\(
    (\.|->)(delete(Bucket|Objects|Table|DBInstance|Stack|Files|Index|Collection)|delete_(blobs|collection|index)|terminateInstances|indices\.delete)\(
    \b(requests|httpx|axios)\.delete\(\s*+f?["'`]https://
    \bfetch\(\s*+["'`]https://[^;]{1,400}?method["']?:\s*+["']DELETE
  would: have a library delete data that lies elsewhere
  instead: Narrow it to what you mean, or back it up first.
  stops: |
    python3 -c "import psycopg2; psycopg2.connect().cursor().execute('DROP TABLE users')"
    python -c "import redis; redis.Redis().flushall()"
    node -e "require('./db').query('TRUNCATE users')"
    node -e "fetch('https://api.example.com/users/7', {method: 'DELETE'})"
    perl -MDBI -e 'DBI->connect("dbi:Pg:")->do("DROP TABLE users")'
    npx tsx -e "await prisma.user.deleteMany()"
    npx tsx -e "await db.delete(users)"
    node -e "await knex('users').del()"
    node -e "await s3.send(new DeleteBucketCommand({Bucket}))"
    python3 -c "session.query(User).delete()"
    ruby -e "User.delete_all"
  passes: |
    python3 -c "print('DROP TABLE users', 'never call db.drop_all()')"
    python3 -c "import sqlite3; sqlite3.connect(':memory:').execute('DROP TABLE t')"
    node -e "db.query('DELETE FROM users' + filter)"
    python3 -m pytest -k delete
    npx tsx -e "await db.delete(users).where(eq(users.id, 7))"
    python3 -c "frame.drop(columns=['a']); file.truncate()"
    python3 -c "s = s.replace('db.execute(\\"DROP TABLE a\\")', 'Base.metadata.drop_all(engine)  # gone')"
