"""`unity law check`, on real commits."""

import random
import shutil

import pytest

from tests.support.sandbox import BIN, CHECKOUT

NO_PRINT = "rule: Never print.\nedits: src/\nadds: '\\bprint\\('\ninstead: Use app.log.\n"
CREDIT = "Co-Authored-By: Claude <noreply@anthropic.com>"


@pytest.fixture
def team(shared_project):
    """On a branch of its own, in a clone with no state of Unity's."""
    shared_project.write(".claude/laws/no-print.yml", NO_PRINT)
    shared_project.write(".claude/laws/no-force.yml", "rule: Never force.\nruns: git push --force\n")
    shared_project.write(".claude/project-config.json", {"laws": {"docs-before-push": "off"}})
    shared_project.write("src/app.py", "import os\nprint('old')\n\n\ndef main():\n    pass\n")
    shared_project.commit("Add LAWs")
    clone = shared_project.sandbox.folder("clone")
    clone.git("clone", "-q", shared_project, ".")
    clone.git("switch", "-qc", "feature")
    return clone


def add_law(team, name, fields):
    team.write(f".claude/laws/{name}.yml", f"rule: Keep to it.\n{fields}\n")
    team.git("update-ref", "refs/remotes/origin/main", team.commit("Add a LAW"))


def found(team, *args, **options):
    result = team.unity_json("law", "check", *args, expect=None, **options)
    assert result["ok"] == all(each["waived"] or each["mode"] != "enforce" for each in result["findings"])
    return [(each["law"], each["file"], each["line"]) for each in result["findings"]]


def test_it_names_file_line_law_and_remedy_and_writes_nothing(team):
    assert "has no commits" in team.unity("law", "check").stdout
    team.write("src/app.py", "import os\n\n\ndef main():\n    print('old')\n    print(os.environ, 'a,b%')\n")
    team.git("rm", "-q", ".claude/laws/no-print.yml")  # Which switches nothing off.
    team.write(".claude/project-config.json", {"laws": {"no-print": "off"}})
    team.write(".gitattributes", "*.py -diff\n")
    commit = team.commit("Debug")
    team.git("config", "diff.context", "9")
    team.git("config", "color.ui", "always")

    said = team.unity("law", "check", expect=1, env={"GITHUB_ACTIONS": "true"}).stdout
    assert f"{commit[:7]} Debug\n  src/app.py:6: error: LAW no-print: It adds 'print(os.environ" in said
    assert "Use app.log." in said and "Not checked: no-force (a commit does not show `runs`)" in said
    assert "::error file=src/app.py,line=6,title=LAW no-print::It adds 'print(os.environ, 'a,b%25')'" in said
    assert team.git("status", "--porcelain", "--ignored") == ""


def test_a_waiver_is_shown_and_covers_one_commit(team):
    team.write("src/a.py", "print(1)\n")
    team.commit("Regenerate\n\nwaives: No_Print, other (generated)")
    done = team.unity("law", "check", "main..feature")
    assert "src/a.py:1: waived: LAW no-print" in done.stdout and "waives other, but there is no such" in done.stderr
    team.write("src/b.py", "print(1)\n")
    team.commit("More")
    team.unity("law", "check", "origin/main...HEAD", expect=1)


def test_each_field(team):
    team.write("db/1.sql", "one\n")
    team.write("db/2.sql", "two\n")
    team.write("test_a.py", "x = 1\nassert x\n")
    team.write("loose.py", "import a\nprint(1)\n")
    add_law(team, "migrations", "edits: db/\nonly: [change, delete]")
    add_law(team, "asserts", "removes: '^assert '")
    add_law(team, "dumps", "commits: '*.dump'\ndefault: ask")
    add_law(team, "subjects", "message: '^fix: '")
    add_law(team, "releases", "edits: README.md\nbranches: 'release/*'")
    team.write("db/1.sql", "one\nmore\n")
    team.write("db/3.sql", "three\n")
    team.git("mv", "db/2.sql", "two.sql")
    team.git("mv", "loose.py", "src/loose.py")
    team.git("mv", "src/app.py", "src/moved.py")
    team.write("test_a.py", "x = 1\n")
    team.write("a.dump", b"\0print(1)")
    team.write("README.md", "New\n")
    team.commit("Things")
    assert sorted(found(team), key=str) == [
        ("asserts", "test_a.py", 1),
        ("dumps", "a.dump", None),
        ("migrations", "db/1.sql", 2),
        ("migrations", "db/2.sql", None),
        ("no-print", "src/loose.py", 2),
        ("subjects", "", None),
    ]
    team.git("switch", "-q", "--detach")
    assert ("releases", "README.md", 1) in found(team, env={"GITHUB_HEAD_REF": "release/2"})


def test_built_in_laws(team):
    team.write("src/App.py", "# For task 12\n")
    team.write(".claude/.env", "KEY=1\n")
    team.git("add", "-f", ".claude/.env")
    team.commit(f"Work\n\ndiff --git a b\ncommit it\n\n{CREDIT}")
    assert sorted(found(team)) == [
        ("case-insensitive", "src/App.py", 1),
        ("ip-boundary", ".claude/.env", 1),
        ("no-attribution", "", None),
        ("task-numbers", "src/App.py", 1),
    ]


def test_the_ledger_loses_no_task_and_the_teams_own_lines_are_free(team):
    team.write("docs/ROADMAP.md", "# Plans\n- [ ] Ours\n- [ ] Also ours\n")
    for words in ("Keep me", "Finish me", "Lose me"):
        team.unity("tasks", "add", words)
    team.commit("Plan")
    team.unity("tasks", "done", "Finish me")
    team.unity("tasks", "archive")
    team.write("docs/ROADMAP.md", "# Plans\n- [ ] Ours\n")
    team.commit("Finish")
    assert not found(team)
    team.write(
        "docs/TODO.md", "".join(line for line in team.read("docs/TODO.md").splitlines(True) if "Lose" not in line)
    )
    team.commit("Tidy")
    assert [law for law, _, _ in found(team)] == ["finalize-before-delete"]


def test_a_merge_counts_for_what_it_adds_itself(team):
    team.write("src/a.py", "a = 1\n")
    team.commit()
    team.git("switch", "-q", "main")
    team.write("src/b.py", "print('on main already')\n")
    team.git("update-ref", "refs/remotes/origin/main", team.commit())
    team.git("switch", "-q", "feature")
    team.git("merge", "--no-commit", "main")
    assert not found(team, "--staged")
    team.write("src/a.py", "a = 1\nprint(a)\n")
    team.git("add", "-A")
    assert found(team, "--staged") == [("no-print", "src/a.py", 2)]
    team.commit("Merge main")
    assert found(team) == [("no-print", "src/a.py", 2)]


def test_lines_are_right_whatever_the_name_and_the_line_ends(team):
    chance, expected = random.Random(3), set()
    names = ["src/a b.py", 'src/"q".py', "src/\u00e9\t.py", "src/a b src/a b.py", "src/-- x.py"]
    files = {name: [f"line_{number} = '{name!a}'" for number in range(30)] for name in names}
    for is_base in (True, False):
        for name, lines in files.items():
            for _ in range(0 if is_base else 6):
                added = chance.choice(["++ x", "-- y", "@@ z", "commit 1", f"print({chance.random()})"])
                del lines[chance.randrange(len(lines))]
                lines.insert(chance.randrange(len(lines) + 1), added)
            ending = "\r\n" if len(name) % 2 else "\n"
            team.write(name, "\ufeff" + ending.join(lines))
            expected |= {("no-print", name, at) for at, line in enumerate(lines, 1) if line.startswith("print")}
        team.commit()
    assert expected and set(found(team)) == expected


def test_what_keeps_it_from_checking_is_an_error_with_the_fix(team, sandbox):
    assert (
        "git fetch origin nope:refs/remotes/origin/nope" in team.unity("law", "check", "origin/nope..", expect=1).stderr
    )
    shallow = sandbox.folder("shallow")
    shallow.git("clone", "-q", "--depth=1", f"file://{team}", ".")
    assert "git fetch --unshallow" in shallow.unity("law", "check", expect=1).stderr
    assert "no LAWs" in sandbox.repository("plain").unity("law", "check", expect=1).stderr
    assert "not in a git repository" in sandbox.folder("bare").unity("law", "check", expect=1).stderr


def test_laws_that_git_never_had_hold_too(project):
    project.write(".claude/laws/no-print.yml", NO_PRINT)
    project.write("src/a.py", "print(1)\n")
    project.git("add", "src")
    assert found(project, "--staged", cwd=project / "src") == [("no-print", "src/a.py", 1)]


def test_the_real_pre_commit(team, sandbox):
    """The hooks as they are published, but for the environment that pre-commit would build."""
    hooks = sandbox.repository("hooks")
    shutil.copy(CHECKOUT / ".pre-commit-hooks.yaml", hooks.path)
    ids = [{"id": name, "language": "system"} for name in ("unity-laws", "unity-laws-commit-msg", "unity-laws-push")]
    team.write(".pre-commit-config.yaml", {"repos": [{"repo": str(hooks), "rev": hooks.commit(), "hooks": ids}]})
    team.commit()
    (sandbox.bin / "unity").symlink_to(BIN / "unity")
    sandbox.run(BIN / "pre-commit", "install", "-t", "pre-commit", "-t", "commit-msg", "-t", "pre-push", cwd=team)
    team.write("src/app.py", "print('old')\nprint(3)\n")

    def git(*args, skip="", expect=1):
        done = sandbox.run("git", *args, cwd=team, env={"SKIP": skip}, expect=expect)
        return done.stdout + done.stderr

    assert "src/app.py:2: error: LAW no-print" in git("commit", "-am", "Debug")
    git("commit", "-am", "Debug", "-m", "Waives: no-print", skip="unity-laws", expect=0)
    git("commit", "--allow-empty", "--no-verify", "-m", "Sign", "-m", CREDIT, expect=0)
    assert "error: LAW no-attribution" in git("push", "origin", "feature")


def test_a_law_that_cannot_be_read_fails_the_check_until_it_is_corrected(team):
    team.write(".claude/laws/no-print.yml", "rule: Never print.\nedits: *.py\n")
    broken = team.commit("A typo")
    assert found(team) == [("no-print", ".claude/laws/no-print.yml", None)]
    team.write("src/wide.py", "print(1)\n".encode("utf-16"))
    team.commit()
    assert "UTF-16" in team.unity("law", "check", f"{broken}..HEAD", expect=1).stderr
    team.write(".claude/laws/no-print.yml", NO_PRINT)
    team.commit()
    assert found(team, f"{broken}..HEAD") == []
