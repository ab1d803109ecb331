"""Which SQL destroys data. None of it is run."""

import bz2
import gzip
import lzma
import random
import shlex

import pytest

from unity_safety.guard.packs import inputs, sql

DESTROYS = [
    "drop table users",
    'DROP TABLE IF EXISTS "public"."users" CASCADE',
    "DROP/**/DATABASE shop",
    "-- tidy up\nDROP SCHEMA public CASCADE; CREATE SCHEMA public;",
    "DROP TABLE users; CREATE TABLE users (id int)",
    "CREATE TABLE IF NOT EXISTS users (id int); DROP TABLE users",
    "CREATE TABLE a (id int); DROP TABLE a, users",
    "DROP ROLE shop",
    "SELECT 1; TRUNCATE a, b RESTART IDENTITY",
    "DELETE FROM users",
    "DELETE FROM users -- WHERE id = 1",
    "DELETE FROM users WHERE 1=1",
    "DELETE FROM users WHERE id = 1 OR (true)",
    "DELETE FROM users WHERE 2 > 1 AND true",
    "DELETE FROM users WHERE name LIKE '%'",
    "DELETE FROM users RETURNING id",
    "UPDATE users SET name = 'where'",
    "UPDATE users SET total = (SELECT sum(a) FROM b WHERE b.id = users.id)",
    "WITH gone AS (DELETE FROM users RETURNING *) SELECT * FROM gone WHERE id = 1",
    "WITH a AS (SELECT 1 WHERE true) DELETE FROM users",
    "EXPLAIN ANALYZE DELETE FROM users",
    "ALTER TABLE users DROP COLUMN email",
    "ALTER TABLE users ADD a int, DROP b",
    "BEGIN; DELETE FROM users; COMMIT; ROLLBACK",
    "BEGIN; DELETE FROM users",
    "BEGIN; SELECT 1; ROLLBACK; DELETE FROM users",
    "DO $$ BEGIN EXECUTE 'DROP TABLE users'; END $$",
    "DO $$ DECLARE r record; BEGIN FOR r IN SELECT 1 LOOP EXECUTE 'TRUNCATE ' || r.name; END LOOP; END $$",
    "SELECT format('DROP TABLE %I', tablename) FROM pg_tables \\gexec",
    "\\c shop\nDROP TABLE users",
    "\\echo it's time\nDROP TABLE users",
    "COPY a FROM stdin;\nit's\n\\.\nDROP TABLE users;",
    "DROP TABLE users; SELECT 'unclosed",
    "\ufeffDROP TABLE users;\r\n",
]
KEEPS = [
    "SELECT 'DROP TABLE users', \"delete\", $$TRUNCATE a$$ /* DROP TABLE b */",
    "SELECT * FROM users FOR UPDATE",
    "SELECT truncate(1.5, 0), t.delete FROM t",
    "DELETE FROM users WHERE id IN (SELECT id FROM old)",
    "DELETE FROM users WHERE 1=1 AND id = 2",
    "DELETE FROM users WHERE id = 2 AND (a OR true)",
    "DELETE FROM users WHERE 1 = 0",
    "DELETE FROM users WHERE id BETWEEN 1 AND 1",
    "UPDATE users SET a = 1 WHERE id = 2",
    "INSERT INTO a VALUES (1) ON CONFLICT (id) DO UPDATE SET b = 2",
    "INSERT INTO a VALUES (1) ON DUPLICATE KEY UPDATE b = 2",
    "CREATE TABLE a (b int REFERENCES c ON DELETE CASCADE)",
    "ALTER TABLE a ADD FOREIGN KEY (b) REFERENCES c ON DELETE SET NULL ON UPDATE SET NULL",
    "ALTER TABLE a DROP CONSTRAINT b, ALTER c DROP NOT NULL",
    "GRANT SELECT, UPDATE, DELETE, TRUNCATE ON a TO b",
    "CREATE TEMP TABLE t (a int); UPDATE t SET a = 1; DELETE FROM t; DROP TABLE t",
    "DROP VIEW IF EXISTS v; CREATE VIEW v AS SELECT 1",
    "CREATE FUNCTION f() RETURNS void AS $$ DELETE FROM a; $$ LANGUAGE sql",
    "EXPLAIN DELETE FROM users",
    "BEGIN; DELETE FROM users; ROLLBACK",
    "COPY a FROM stdin;\nDROP TABLE users;\n\\.\n",
    "\\h DROP TABLE",
]


@pytest.mark.parametrize("text", DESTROYS)
def test_a_statement_that_destroys(text):
    assert sql.first_loss(text, "postgres")


@pytest.mark.parametrize("text", KEEPS)
def test_a_statement_that_does_not(text):
    assert sql.first_loss(text, "postgres") is None


def test_each_dialect_has_its_own_strings_comments_and_transactions():
    for text, only in [("SELECT 'a\\'; DROP TABLE t; -- '", "postgres"), ("BEGIN; DROP TABLE t; ROLLBACK", "mysql")]:
        assert [dialect for dialect in ("postgres", "mysql") if sql.first_loss(text, dialect)] == [only]
    assert sql.first_loss("SELECT 1 # DROP TABLE t", "mysql") is None
    assert sql.first_loss("SELECT 1\nGO\nTRUNCATE TABLE t\nGO", "tsql")


@pytest.mark.parametrize(
    "form",
    ["psql -f {}", "psql --file={}", "psql < {}", "cat {} | psql", 'psql -c "$(cat {})"', "psql -c '\\i {}'",
     "psql -1f {}", "pv {} | psql",
     "envsubst < {} | psql",
     "mysql -e 'source {}'", "docker exec -i db psql < {}", "ssh db.example.com psql < {}"],
)  # fmt: skip
def test_sql_in_a_file_is_read_however_it_arrives(lived_in, form):
    assert lived_in.rule(form.format("db/teardown.sql")) == "database"
    assert lived_in.rule(form.format("db/report.sql")) == "allow"


@pytest.mark.parametrize("form", ["psql -f {}", "psql < {}", "cat {} | psql"])
def test_a_large_dump_is_read_and_past_the_limits_the_user_is_asked(own_setting, monkeypatch, form):
    rows = "INSERT INTO a VALUES ('" + "x" * 1000 + "');\n"
    own_setting.project.write("plain.sql", rows * 300)
    own_setting.project.write("clean.sql", rows * 300 + "DROP TABLE a;")
    assert own_setting.rule(form.format("plain.sql")) == "allow"
    assert own_setting.rule(form.format("clean.sql")) == "database"
    monkeypatch.setattr(sql, "MAX_CHARACTERS", 10_000)
    assert "SQL is longer than 10,000" in own_setting.findings(form.format("clean.sql"))[0].reason
    own_setting.project.write("plain.sql", rows * 5_000)
    assert own_setting.rule(form.format("plain.sql")) == "allow"
    monkeypatch.setattr(inputs, "MAX_FILE_BYTES", 4_500_000)
    assert "is larger than" in own_setting.findings(form.format("plain.sql"))[0].reason


@pytest.mark.parametrize(
    ("form", "module"),
    [
        ("zcat {}.sql.gz | psql", gzip),
        ("gunzip -c {}.sql.gz | docker exec -i db psql", gzip),
        ("gunzip < {}.sql.gz | mysql shop", gzip),
        ("cat {}.sql.gz | gzip -d | psql", gzip),
        ("bzip2 -dc {}.sql.bz2 | psql", bz2),
        ("xzcat {}.sql.xz | psql", lzma),
    ],
)
def test_a_compressed_dump_is_read(own_setting, form, module):
    ending = {gzip: "gz", bz2: "bz2", lzma: "xz"}[module]
    own_setting.project.write(f"plain.sql.{ending}", module.compress(b"INSERT INTO a VALUES (1);"))
    own_setting.project.write(f"clean.sql.{ending}", module.compress(b"DROP TABLE a;"))
    own_setting.project.write(f"cut.sql.{ending}", module.compress(b"DROP TABLE a;")[:-9])
    rules = [own_setting.rule(form.format(name)) for name in ("plain", "clean", "cut")]
    assert rules == ["allow", "database", "unreadable"]


def test_a_compressed_dump_is_unpacked_no_further_than_the_limit(own_setting, monkeypatch):
    monkeypatch.setattr(inputs, "MAX_FILE_BYTES", 1 << 20)
    own_setting.project.write("big.sql.gz", gzip.compress(b" " * (2 << 20)))
    assert "unpacks to more than 1 MB" in own_setting.findings("zcat big.sql.gz | psql")[0].reason


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_file_is_read_however_it_was_saved(own_setting, encoding):
    own_setting.project.write("down.sql", "Drop Table [café]\r\nGO\r\n".encode(encoding))
    assert own_setting.rule("sqlcmd -i down.sql") == "database"


def test_a_sqlite_file_is_asked_about_only_when_no_checkpoint_saves_it(lived_in):
    command = "sqlite3 data/app.db 'DELETE FROM users'"
    assert lived_in.rule(command) == "allow"
    assert lived_in.rule(command, settings={"undo.enabled": False}) == "database"
    assert lived_in.rule(command, settings={"guard.protected_paths": ["data"]}) == "database"
    assert lived_in.rule(f"ssh db.example.com {shlex.quote(command)}") == "database"


def test_sql_that_nests_too_deeply_is_left_to_the_user(lived_in):
    command = f"psql -c '{'DELETE FROM a WHERE b IN (' * 100}'"
    assert "nests more than 64" in lived_in.findings(command)[0].reason


def test_no_text_crashes_the_reader():
    chance = random.Random(7)
    pieces = [word for text in DESTROYS + KEEPS for word in text.split(" ")] + [*"'\"`$();,\\\n\0\ufff9", "/*", "x'"]
    dialects = ["postgres", "mysql", "sqlite", "tsql", "oracle", "snowflake", "bigquery", "clickhouse"]
    texts = [" ".join(chance.choices(pieces, k=chance.randint(1, 12))) for _ in range(4000)]
    assert {bool(sql.first_loss(text, chance.choice(dialects))) for text in texts} == {True, False}
