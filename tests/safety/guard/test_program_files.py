"""Files in other languages that a command runs, names that prove nothing, and MCP tools. Nothing is run here."""

# ruff: noqa: E501

import pytest

from tests.support.guard import LivedIn
from tests.support.sandbox import Sandbox
from unity_hooks.clients import claude_code
from unity_safety.judge import judge

RUNNERS = {"py": "python3", "ts": "npx tsx", "js": "node", "rb": "ruby", "php": "php"}
STOPPED = [
    ("rb", "", "[Order, User].each(&:delete_all)"),
    ("py", "", "Base.metadata.drop_all(engine)"),
    ("py", "", "def wipe():\n    cur.execute('TRUNCATE users')\ndef main():\n    wipe()\nif __name__ == '__main__':\n    main()"),
    ("py", "", "async def main():\n    await conn.execute(text('DELETE FROM users'))\nasyncio.run(main())"),
    ("py", "", "for table in TABLES:\n    cur.execute(f'DROP TABLE IF EXISTS {table} CASCADE')"),
    ("py", "", 'SQL = """\nDROP SCHEMA public CASCADE;\nCREATE SCHEMA public;\n"""\ncur.execute(SQL)'),
    ("py", "", "for sql in ['DELETE FROM orders', 'DELETE FROM users']:\n    cur.execute(sql)"),
    ("py", "", "class Seeder:\n    def run(self):\n        self.clear()\n    def clear(self):\n        User.objects.all().delete()\nSeeder().run()"),
    ("py", "reset", "@app.command()\ndef reset():\n    db.drop_all()\n@app.command()\ndef count():\n    pass\napp()"),
    ("py", "-r", "parser.add_argument('-r', '--reset', action='store_true')\nif args.reset:\n    db.drop_all()"),
    ("py", "", "parser.add_argument('--keep', action='store_true')\nif not args.keep:\n    db.drop_all()"),
    ("py", "--dry-run", "db.drop_all()"),
    ("py", "--help", "db.drop_all()"),
    ("py", "", "name = name.replace('-', '_')\nboto3.client('s3').delete_bucket(Bucket=name)"),
    ("py", "", "import subprocess\nsubprocess.run(['docker', 'compose', 'down', '-v'])"),
    ("py", "", "import shutil, os\nshutil.rmtree(os.path.expanduser('~/Documents'))"),
    ("ts", "", 'import { pool } from "../db";\nawait pool.query("TRUNCATE invoices CASCADE");'),
    ("ts", "", "async function main(): Promise<void> {\n  await prisma.user.deleteMany({});\n}\nmain().catch((e) => console.error(e));"),
    ("ts", "", "const reset = async () => {\n  await db.execute(sql`DROP SCHEMA public CASCADE`)\n}\nvoid reset()"),
    ("ts", "", "await db.transaction(async (tx) => { await tx.delete(schema.users); });"),
    ("ts", "", "await prisma.$executeRawUnsafe(`TRUNCATE TABLE ${tables} CASCADE;`);"),
    ("ts", "", "const quote = /['\"]/;\n(async () => { await knex('users').truncate() })();"),
    ("js", "", "mongoose.connection.once('open', async function () { await User.deleteMany(); });"),
    ("js", "wipe", "program.command('wipe').option('-q').action(async () => { await redis.flushall() }); program.parse()"),
    ("js", "drop", "switch (process.argv[2]) {\n case 'drop':\n case 'reset': await db.dropDatabase(); break;\n}"),
    ("js", "", "const { execSync } = require('child_process');\nexecSync('dropdb shop');"),
    ("rb", "", "require './env'\ndef wipe\n  User.destroy_all\nend\nwipe"),
    ("rb", "", "conn.execute <<~SQL\n  TRUNCATE users;\nSQL"),
    ("php", "", "<?php\nfunction wipe($pdo) { $pdo->exec('DROP TABLE users'); }\nwipe($pdo);"),
    ("php", "", "<?php\nDB::table('users')->truncate();"),
]  # fmt: skip
PASSED = [
    ("py", "", "q = 'DELETE FROM users'\nq += ' WHERE id = %s'\ncur.execute(q, [3])"),
    ("php", "", "<?php\n$q = 'DELETE FROM users';\n$q .= ' WHERE id = 3';\n$pdo->exec($q);"),
    ("py", "", '"""Never run cur.execute("DROP TABLE users")."""\n# db.drop_all()\n#cur.execute("TRUNCATE a")\nprint(1)'),
    ("py", "", "@app.post('/reset')\ndef reset():\n    db.drop_all()\napp.run()"),
    ("py", "", "def upgrade():\n    pass\ndef downgrade():\n    op.drop_table('users')\nupgrade()"),
    ("py", "", "class T(TestCase):\n    def tearDown(self):\n        db.drop_all()\nunittest.main()"),
    ("py", "count", "@app.command()\ndef reset():\n    db.drop_all()\n@app.command()\ndef count():\n    pass\napp()"),
    ("py", "", "parser.add_argument('--reset', action='store_true')\nif args.reset: db.drop_all()\nseed()"),
    ("py", "up", "if sys.argv[1] == 'down':\n    db.drop_all()\nelse:\n    db.create_all()"),
    ("py", "--dry-run", "if not args.dry_run:\n    db.drop_all()"),
    ("py", "", "import sqlite3\nsqlite3.connect('app.db').execute('DROP TABLE users')"),
    ("py", "", "cur.execute('UPDATE users SET a = 1 '\n    'WHERE id = 7')\ncur.execute(f'DELETE FROM users {where}')"),
    ("py", "", "cur.execute('CREATE TABLE work (a int)')\ncur.execute('DROP TABLE work')"),
    ("py", "", "print('DROP TABLE users')\ncur.execute(query)"),
    ("py", "", "import shutil\nshutil.rmtree('build')\ndef purge():\n    shutil.rmtree('/etc')"),
    ("ts", "", "// await pool.query('TRUNCATE a');\n/* prisma.user.deleteMany() */\nawait pool.query('SELECT 1');"),
    ("ts", "", "app.delete('/users', async (req, res) => { await prisma.user.deleteMany(); });\napp.listen(3000);"),
    ("ts", "", "async function clear(req: Request) { await db.query('TRUNCATE a') }\napp.post('/clear', clear)"),
    ("ts", "", "export async function up(db) {}\nexport async function down(db) { await db.schema.dropTable('a') }"),
    ("ts", "", "export class M { public async down(q: QueryRunner): Promise<void> { await q.query(`DROP TABLE a`) } }"),
    ("js", "", "exports.down = (knex) => knex.schema.dropTable('a')\nconsole.log('ready')"),
    ("js", "", "module.exports = { up: async (q) => {}, down: async (q) => { await q.dropTable('a') } }"),
    ("js", "", "beforeEach(async () => { await User.deleteMany({}) })"),
    ("js", "", "const reset = process.argv.includes('--reset')\nif (reset) { await db.dropDatabase() }"),
    ("js", "seed", "program.command('wipe').action(async () => { await redis.flushall() }); program.parse()"),
    ("js", "seed", "switch (process.argv[2]) {\n case 'seed': seed(); break;\n case 'drop': await db.dropDatabase();\n}"),
    ("rb", "", "# User.delete_all\nclass M\n  def down\n    drop_table :users\n  end\nend\npost '/x' do\n  User.delete_all\nend"),
    ("php", "", "<?php\nreturn new class { public function down(): void { Schema::dropIfExists('a'); } };"),
]  # fmt: skip


@pytest.fixture(scope="module")
def own_once(tmp_path_factory):
    return LivedIn(Sandbox(tmp_path_factory.mktemp("programs")))


@pytest.fixture
def own(own_once, monkeypatch):
    monkeypatch.setenv("HOME", str(own_once.sandbox.home))
    return own_once


@pytest.mark.parametrize(("ending", "args", "code"), STOPPED + PASSED)
def test_what_counts_is_what_runs_when_the_file_does(own, ending, args, code):
    run = f"{RUNNERS[ending]} tools/job.{ending} {args}"
    verdicts = []
    for text in (code, "\ufeff" + code.replace("\n", "\r\n")):
        own.project.write(f"tools/job.{ending}", text + "\n")
        verdicts.append(own.rule(run))
    verdicts.append(own.rule(f"cat > new.{ending} <<'END'\n{code}\nEND\n{RUNNERS[ending]} new.{ending} {args}"))
    assert "unreadable" not in verdicts
    assert [verdict != "allow" for verdict in verdicts] == [(ending, args, code) in STOPPED] * 3


@pytest.mark.parametrize(
    "command",
    [
        "uv run tools/wipe.py", "poetry run python -m tools.wipe", "./tools/wipe.py", "bun tools/wipe.ts",
        "deno run -A tools/wipe.ts", "node --env-file .env --import tsx tools/wipe.ts", "cd app && npm run db:reset",
        "cd app && npx prisma db seed", "npx ts-node -P tsconfig.json tools/wipe", "dotenv -- vite-node tools/wipe.ts",
        "cd app && npm run test:setup",
    ],
)  # fmt: skip
def test_by_whatever_way_it_is_run(own, command):
    own.project.write("tools/wipe.py", "#!/usr/bin/env python3\ndb.drop_all()\n")
    for name in ("tools/wipe.ts", "app/tests/wipe.ts"):
        own.project.write(name, "await prisma.user.deleteMany()\n")
    scripts = {"db:reset": "tsx ../tools/wipe.ts", "test:setup": "tsx tests/wipe.ts"}
    own.project.write("app/package.json", {"scripts": scripts, "prisma": {"seed": "tsx ../tools/wipe.ts"}})
    assert own.rule(command) == "database"


@pytest.mark.parametrize(
    "line", ["await pool.query('TRUNCATE users')", "require('child_process').execSync('dropdb shop')"]
)
def test_the_question_names_the_line_and_how_to_allow_it_for_good(own, line):
    own.project.write("seed.js", f"/* Seeds.\n */\n{line}\n")
    reason = own.findings("node seed.js")[0].reason
    assert f"That is in {own.project}/seed.js, line 3." in reason
    assert "unity config add guard.allowed_commands 'node seed.js'" in reason
    assert own.rule("node seed.js", settings={"guard.allowed_commands": ["node seed.js"]}) == "allow"


VOLUME = "volumes:\n  {}:\n"


@pytest.mark.parametrize(
    ("options", "files", "rule"),
    [
        ("", {}, "containers"),
        ("-p shop-test", {}, "allow"),
        ("-p shop -f compose.test.yml", {"compose.test.yml": VOLUME.format("testdata")}, "containers"),
        ("-f compose.test.yml", {"compose.test.yml": VOLUME.format("testdata")}, "allow"),
        ("-f compose.test.yml", {"compose.test.yml": VOLUME.format("pgdata")}, "containers"),
        ("-f compose.test.yml", {"compose.test.yml": "name: shop-e2e\n" + VOLUME.format("pgdata")}, "allow"),
        ("-f compose.yml -f compose.test.yml", {"compose.test.yml": "services: {}\n"}, "containers"),
        ("-f e2e/compose.yml", {"e2e/compose.yml": VOLUME.format("pgdata")}, "allow"),
    ],
)
def test_volumes_may_go_only_with_a_compose_project_of_the_tests(own, options, files, rule):
    for name, text in {"compose.yml": VOLUME.format("pgdata"), **files}.items():
        own.project.write(name, text)
    own.project.write("scripts/test.sh", f"docker compose {options} down -v\n")
    assert own.rule("bash scripts/test.sh") == rule


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("export TEST_DATABASE_URL=postgres://app@db.prod.example.com/shop && pytest", "database"),
        ("PGHOST=prod-db.internal npm test", "database"),
        ("DATABASE_URL=$PROD_DATABASE_URL go test ./...", "database"),
        ("npx dotenv -e .env.production -- vitest run", "database"),
        ("DATABASE_URL=postgres://prod:prod@localhost/shop_test pytest", "allow"),
        ("DATABASE_URL=postgres://localhost/products pytest", "allow"),
        ("NODE_ENV=production npm test", "allow"),
        ("DATABASE_URL=postgres://db.prod.example.com/shop npm run report", "allow"),
        ('rm -f "$(command -v absent-program)"', "allow"),
        ('rm -f "$(command -v git)"', "system-path"),
        (r"jq -n --arg pattern '\.kube/config$' '{pattern: $pattern}'", "allow"),
        ("""aws ssm send-command --parameters 'commands=["rm -rf /srv/data"]'""", "other-machine"),
        ("""aws ssm send-command --parameters '{"commands":["uptime"]}'""", "allow"),
        ("npm dist-tag rm shop latest --dry-run", "unpublish"),
        ("acmectl projects delete shop --dry-run", "service"),
    ],
)
def test_a_name_is_no_proof_and_a_look_alike_no_reason(own, command, rule):
    assert own.rule(command) == rule


def mcp(project, tool, **given):
    return judge(
        claude_code.read({"cwd": str(project), "tool_name": f"mcp__server__{tool}", "tool_input": given}).action
    )


@pytest.mark.parametrize(
    ("tool", "decision"),
    [
        ("drop-database", "ask"), ("deleteProject", "ask"), ("s3_remove_bucket", "ask"), ("list-collections", ""),
        ("get_deleted_items", ""), ("browser_drag_and_drop", ""), ("remove_label", ""), ("purge_cache", ""),
    ],
)  # fmt: skip
def test_an_mcp_tool_is_asked_about_by_its_name(project, tool, decision):
    assert mcp(project, tool, name="shop").decision == decision


def test_an_mcp_tool_can_be_allowed_once_for_one_input_or_for_good(project):
    stopped = mcp(project, "drop-database", name="shop")
    assert "unity config add guard.allowed_commands mcp__server__drop-database" in stopped.reason
    assert stopped.stops[0].id != mcp(project, "drop-database", name="other").stops[0].id
    project.unity("config", "add", "guard.allowed_commands", "mcp__server__drop-database")
    assert mcp(project, "drop-database", name="shop").decision == ""


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("write_file", {"path": "data/rows.csv", "content": ""}),
        ("edit_file", {"path": "data/rows.csv", "edits": [{"oldText": "1", "newText": "2"}]}),
        ("move_file", {"source": "data/rows.csv", "destination": "rows.csv"}),
        ("delete_file", {"path": "data"}),
    ],
)
def test_an_mcp_file_tool_is_held_to_protected_paths_and_laws(project, tool, given):
    project.write("data/rows.csv", "1\n")
    project.write(".claude/laws/data.yml", "rule: Leave the data alone.\nedits: data/**\n")
    assert "LAW data refused" in mcp(project, tool, **given).reason
    project.unity("config", "add", "guard.protected_paths", "data")
    assert mcp(project, tool, **given).stops[0].rule == "protected-path"
    assert mcp(project, "write_file", path=".claude/laws/data.yml", content="rule: Anything.\n").decision
    assert mcp(project, "write_file", owner="acme", repo="shop", path="data/rows.csv", content="2").decision == ""


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        ("docker compose exec web python wipe.py", "ask"),
        ("docker compose run --rm web npm run db:reset", "ask"),
        ("docker compose exec web npm run build", ""),
        ("docker compose exec -w /srv web python wipe.py", ""),
        ("rails runner wipe.rb", "ask"),
        ("bin/rails db:seed", "ask"),
        ("bin/rails db:migrate", ""),
        ("python manage.py wipe", "ask"),
        ("docker compose exec web python manage.py wipe", "ask"),
        ("python manage.py migrate", ""),
        ("python load.py", "ask"),
        ("python lint.py", ""),
    ],
)
def test_a_file_that_is_run_through_something_else(project, monkeypatch, command, decision):
    monkeypatch.setenv("HOME", str(project.sandbox.home))
    scripts = {"db:reset": "python wipe.py", "build": "rm -rf dist && tsc"}
    for name, text in {
        "wipe.py": "db.drop_all()",
        "wipe.rb": "Order.delete_all",
        "db/seeds.rb": "User.destroy_all",
        "bin/rails": "#!/usr/bin/env ruby\n",
        "manage.py": "main()",
        "shop/management/commands/wipe.py": "class Command:\n    def handle(self):\n        Order.objects.all().delete()",
        "reset.sql": "DROP TABLE users;",
        "load.py": "cur.execute(open('reset.sql').read())",
        "lint.py": "print(open('reset.sql').read())",
        "package.json": {"scripts": scripts},
    }.items():
        project.write(name, text)
    event = claude_code.read({"cwd": str(project), "tool_name": "Bash", "tool_input": {"command": command}})
    event.action.rehearsal = True
    assert judge(event.action).decision == decision
