rule: database
entries:
- programs: python python3 node nodejs tsx ts-node deno ruby php perl
  check: scripts.code
  text: -c -e -r --eval -p
  says: |
    \.(flushall|flushdb|flushAll|flushDb|drop_all|dropDatabase|drop_database|drop_collection|dropSchema)\(
    \.(deleteMany|delete_many)\(\s*+(\{\s*+\})?\s*+\)|\.objects\.all\(\)\.delete\(|\.sync\(\s*+\{\s*+force:\s*+true
    \.(delete_(bucket|objects|table|db_instance|db_cluster|stack|secret|volume)|terminate_instances|purge_queue)\(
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
  passes: |
    python3 -c "print('DROP TABLE users', 'never call db.drop_all()')"
    python3 -c "import sqlite3; sqlite3.connect(':memory:').execute('DROP TABLE t')"
    node -e "db.query('DELETE FROM users' + filter)"
    python3 -m pytest -k delete
