"""`only`, `removes`, `commits`, `message`, `tools`, `branches` and the mode `ask`. Commands are only judged."""

import pytest

from tests.support import workflow
from tests.support.api import call
from tests.support.harness import PlayedSession
from unity_core.errors import UnityError
from unity_safety.laws import own_yaml


@pytest.fixture
def law(project):
    workflow.set_laws(project, read_before_edit="off", docs_before_push="off")
    return lambda fields: project.write(".claude/laws/ours.yml", f"rule: Keep to it.\n{fields}\n")


def stopped(judged, *commands):
    return [command for command in commands if judged(command).decision == "deny"]


def test_a_migration_may_be_added_and_finished_but_not_changed(project, law, judged):
    law("edits: migrations/\nonly: [change, delete]")
    project.write("migrations/1.sql", "create table a;\n")
    project.commit()
    project.write("migrations/2.sql", "the user's own\n")
    bad = ("echo x >> migrations/1.sql", "rm migrations/2.sql", "mv migrations/1.sql .", "git rm -r migrations")
    assert stopped(judged, *bad, "echo x > migrations/3.sql", "cp migrations/1.sql migrations/4.sql") == list(bad)

    project.write("migrations/3.sql", "x\n")
    assert not stopped(judged, "echo y >> migrations/3.sql", "rm migrations/3.sql")
    project.commit()
    assert "It would change migrations/3.sql" in judged("echo y >> migrations/3.sql").reason


def test_removes(project, law, judged):
    law("edits: tests/\nremoves: '^\\s*assert '")
    project.write("tests/a.py", "def test():\r\n    assert 1 == 1\r\n    pass\r\n")
    bad = (
        "sed -i /assert/d tests/a.py",
        "sed -i 's/assert/# assert/' tests/a.py",
        "rm tests/a.py",
        "rm -r tests",
        "mv tests/a.py old.py",
        ": > tests/a.py",
        """python -c "t = open('tests/a.py').read(); open('tests/a.py', 'w').write(t.replace('assert', 'x ='))" """,
    )
    fine = ("sed -i /pass/d tests/a.py", "sed -i 's/1 == 1/2 == 2/' tests/a.py", "mv tests/a.py tests/b.py")
    assert stopped(judged, *bad, *fine, "format < tests/a.py > tests/a.py") == list(bad)
    edit = {"tool": "Edit", "file_path": str(project / "tests/a.py"), "new_string": ""}
    assert "It would remove 'assert 1 == 1' from tests/a.py" in judged(old_string="assert 1 == 1", **edit).reason


@pytest.mark.parametrize(
    "script",
    [
        "python3 -c \"s = open('a.ts').read(); s = s.replace('OLD', 'NEW'); open('a.ts', 'w').write(s)\"",
        "python3 -c \"import pathlib; p = pathlib.Path('a.ts'); p.write_text(p.read_text().replace('OLD','NEW',1))\"",
        "python3 <<E\nimport re\nwith open('a.ts') as f: s = f.read()\ns = re.sub('OLD', 'NEW', s)\n"
        "with open('a.ts', 'w') as f: f.write(s)\nE",
        "python3 <<E\ns = open('a.ts').read()\ns += 'NEW'\nopen('a.ts', 'w').write(s)\nE",
        "python3 <<E\nfor p in ['a.ts', 'b.ts']:\n s = open(p).read()\n open(p,'w').write(s.replace('OLD','NEW'))\nE",
        "python3 <<E\nlines = open('a.ts').readlines()\nlines.insert(1, 'NEW')\nopen('a.ts', 'w').writelines(lines)\nE",
        "python3 <<E\nls = open('a.ts').read().splitlines()\nls[0] = 'NEW'\nopen('a.ts', 'w').write('x'.join(ls))\nE",
        "python3 <<E\ns = open('a.ts').read()\nopen('a.ts', 'w').write(s[:4] + 'NEW' + s[4:])\nE",
        "node -e \"const fs = require('fs'); let s = fs.readFileSync('a.ts', 'utf8'); s = s.replace('OLD', 'NEW');"
        " fs.writeFileSync('a.ts', s)\"",
        "node <<E\ns = readFileSync('a.ts').toString()\n  .replaceAll(/OLD/g, 'NEW')\nwriteFileSync('a.ts', s)\nE",
        "node -e \"fs.writeFileSync('a.ts', fs.readFileSync('a.ts', 'utf8').split('OLD').join('NEW'))\"",
    ],
)
def test_a_script_that_reads_replaces_and_writes(project, law, judged, script):
    law("edits: '*.ts'\nadds: 'console\\.log'")
    project.write("a.ts", "return n\nconsole.log(somethingThatWasThere, before)\n")
    adding = script.replace("OLD", "return n").replace("NEW", "console.log(1)")
    removing = script.replace("OLD", "console.log").replace("NEW", "logger.info")
    assert stopped(judged, adding, removing) == [adding]


def test_a_path_is_not_committed_however_it_is_staged(project, law, judged):
    law("commits: ['*.dump', '!empty.dump']")
    project.write("old.dump", "1")
    project.write(".gitignore", project.read(".gitignore") + "ignored.*\n")
    project.commit()
    project.write("a.py", "1")
    project.write("empty.dump", "")
    project.write("ignored.dump", "1")
    bad = (
        "git add -f ignored.dump && git commit -m x",
        "git add -Af; git commit -m x",
        "pg_dump > new.dump && git add . && git commit -m x",
        "echo 2 >> old.dump; git commit -am x",
        "git mv README.md b.dump && git commit -m x",
    )
    fine = ("git add -A && git commit -m x", "pg_dump > new.dump; git commit -am x", "git rm old.dump; git commit -m x")
    assert stopped(judged, *bad, *fine, "pg_dump > ignored.dump; git add a.py; git commit -m x") == list(bad)

    project.git("add", "-f", "ignored.dump", "a.py")
    assert stopped(judged, "git commit -m x", "git commit -m x a.py") == ["git commit -m x"]


def test_a_subject_must_match_and_only_the_user_waives(project, law, judged):
    law("message: '^(feat|fix): '")
    project.write("message", "Did things\r\n\r\nfix: no\r\n")
    bad = ("git commit -m Things -m 'fix: no'", "git commit -F message", 'git commit -m "$(cat <<E\nThings\nE\n)"')
    fine = ("git commit -am 'fix: it'", "git commit --amend --no-edit --trailer A:b", "git commit --fixup HEAD")
    assert stopped(judged, *bad, *fine, "git -C /elsewhere commit -m x") == list(bad)

    for command in (
        "git commit -m Things -m 'Waives: ours'",
        "git commit --amend --no-edit --trailer waives=ours",
        "gh pr create -t x -b 'Waives: ours'",
    ):
        verdict = judged(command)
        assert (verdict.decision, "waives ours" in verdict.reason) == ("ask", True)
    assert not judged("git commit -m 'fix: say what Waives: means'").decision


def test_branches_narrow_any_law(project, law, judged):
    law("edits: VERSION\nruns: npm publish\nbranches: [main, 'release/*']")
    assert stopped(judged, "echo 1 > VERSION", "git switch -c fix && npm publish") == ["echo 1 > VERSION"]
    project.git("switch", "-qc", "feature")
    switching = "git switch -c Release/2 && echo 1 > VERSION"
    assert stopped(judged, "echo 1 > VERSION", "npm publish", switching) == [switching]
    law("runs: npm publish\nbranches: '!main'")
    assert stopped(judged, "npm publish", "git switch main; npm publish") == ["npm publish"]


def test_a_bare_yarn_installs(law, judged):
    law("runs: yarn install")
    assert stopped(judged, "yarn", "yarn --frozen-lockfile", "yarn test", "yarn -v") == [
        "yarn",
        "yarn --frozen-lockfile",
    ]


def test_ask_leaves_it_to_the_user_but_not_under_yolo(project, law):
    law("runs: make deploy\ndefault: ask")
    said = workflow.shell(project, "make deploy")
    assert (said.decision, "Keep to it." in said.reason) == ("ask", True)
    assert workflow.shell(project, "unity config set laws.ours remind").decision == "ask"
    assert not workflow.shell(project, "unity config set laws.ours enforce").decision
    PlayedSession(project, "session-1").command("yolo")
    assert workflow.shell(project, "make deploy").decision == "deny"


def test_tools_of_a_server(project, law):
    law("tools: [mcp__github, '!mcp__github__get_*', mcp__fs__write_file]")

    def refused(tool, **given):
        return workflow.fire(project, "guard", "PreToolUse", tool_name=tool, tool_input=given).refused

    assert refused("mcp__github__merge_pull_request", command="(") == ["ours"]
    assert refused("mcp__fs__write_file", path=str(project.sandbox.root / "a"), content="x") == ["ours"]
    assert not refused("mcp__github__get_issue")
    assert not refused("mcp__githubber__merge")
    assert "It would call mcp__github__x" in project.unity("law", "test", "--tool", "mcp__github__x", expect=1).stdout


def test_a_tool_of_the_real_client(project, law, client, api):
    law("tools: agent, WebSearch")
    api.script(call("Agent", description="Look", prompt="Look around"), call("CronList"))
    client.ask(project, "go")
    (refusal, failed), (_, other_failed) = api.requests[-1].tool_results
    assert failed and "LAW ours refused" in refusal
    assert not other_failed


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ("edits: a\nonly: modify", "line 3: `only` takes some of create, change and delete"),
        ("only: change", "line 2: `only` narrows `edits`"),
        ("commits: '!a'", "only leaves paths out"),
        ("message: '('", "is not a regular expression"),
        ("tools: Bash(rm *)", "use `runs`"),
        ("tools: Read", "permissions.deny"),
        ("branches: '^release/.*'", "no regular expression"),
        ("removes: x\nmessage: y", "needs `edits`"),
    ],
)
def test_a_field_that_would_never_match_is_refused(fields, said):
    with pytest.raises(UnityError, match=said.replace("(", r"\(")):
        own_yaml.parse("a.yml", f"rule: R.\n{fields}\n".encode())
