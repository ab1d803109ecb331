"""The files of own LAWs as people save them, damaged or sound, and what the model and the user are told."""

import random
import sys

import pytest

from tests.support.harness import PlayedSession
from tests.support.sandbox import BIN, CHECKOUT
from tests.support.upstream import Upstream
from tests.support.workflow import fire, set_laws, shell
from unity_core.errors import UnityError
from unity_core.project import Project
from unity_safety.laws import own, own_yaml

NO_YARN = "rule: Use pnpm, café.\nruns: yarn\n"
FILE = ".claude/laws/no-yarn.yml"
INDEX = ".claude/rules/unity-own-laws.md"


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("no-yarn.yml", NO_YARN.replace("\n", "\r\n").encode("utf-8-sig")),
        ("No Yarn.YAML", NO_YARN.encode("utf-16")),
        ("no-yarn.yml.txt", f"---\n\n# Why\n{NO_YARN}\n\n---\n".encode()),
        (
            "no-yarn.yml",
            "  Rule : >\n    Use pnpm,\n    café.\n  RUNS:\n    - yarn  # all\n  default: Enforce".encode(),
        ),
    ],
)
def test_a_file_as_people_save_it(name, source):
    law = own_yaml.parse(name, source)
    assert (law.name, law.rule, law.default) == ("no-yarn", "Use pnpm, café.", "enforce")
    assert [command.words for command in law.terms.runs] == [["yarn"]]


@pytest.mark.parametrize(
    ("lines", "line", "cause"),
    [
        ("edit: src/**", 2, "Did you mean `edits`?"),
        ("edits: *.py", 2, "single quotes"),
        ("edits: !tests/**", 2, "single quotes"),
        ("edits: src/**, lib/**", 2, "write a list"),
        ("edits: ['!tests/**']", 2, "only leaves paths out"),
        ("edits: src/** lib/**", 2, "write a list"),
        ("edits: '*.js,*.ts'", 2, "write a list"),
        ("edits: src/ lib/", 2, "write a list"),
        ("edits: ^src/", 2, "no regular expression"),
        ("edits: src/.*\\.py", 2, "no regular expression"),
        ("adds: /todo/i", 2, "between slashes"),
        ("adds: /console\\.log/", 2, "between slashes"),
        ("adds: [0-9]", 2, "read as a list"),
        ("adds: |\n  TODO\n  FIXME", 2, "write a list"),
        ("instead: See ticket #12.", 2, "starts a comment"),
        ("runs: ['!git stash list']", 2, "only leaves commands out"),
        ("edits: ~/src", 2, "inside the project"),
        ("edits:\n  - src\n  - ''", 4, "is empty"),
        ("edits:\n\t- src", 3, "not tabs"),
        ("edits: []", 2, "not read as text"),
        ("adds: print(", 2, "not a regular expression"),
        ('adds: "print\\("', 2, "single quotes"),
        ('adds: "\\bprint"', 2, "control character"),
        ("adds: 'a[[:space:]]'", 2, "grep's"),
        ("adds: # TODO", 2, "is empty"),
        ("adds: \u2018print\u2019", 2, "curly quotes"),
        ("adds: 'print\ninstead: Log.\n\n", 2, "not valid YAML"),
        ("adds: x\nruns: y", 2, "needs `edits`"),
        ("runs: yarn && npm ci", 2, "write a list"),
        ("runs: ^(yarn|npm)", 2, "no regular expression"),
        ("runs:yarn\ndefault: remind", 2, "not valid YAML"),
        ("runs: a\nruns: b", 3, "twice"),
        ("instead: Use this: that", 2, "single quotes"),
        ("default: block", 2, "enforce, ask, remind, off"),
        ("---\nrule: Another.", 3, "a file of its own"),
        ("<<<<<<< HEAD\nruns: a\n=======", 2, "merge conflict"),
        ("runs: git commit \u2014no-verify", 2, "long dash"),
        ("runs:\xa0yarn", 2, "non-breaking"),
        ("```", 2, "Remove the lines"),
        ("instead: caf\udce9", 2, "UTF-8"),
    ],
)
def test_a_wrong_file_is_named_with_its_line(lines, line, cause):
    with pytest.raises(UnityError) as error:
        own_yaml.parse("a.yml", f"rule: A rule.\n{lines}\n".encode("utf-8", "surrogateescape"))
    assert error.value.problem.startswith(f".claude/laws/a.yml, line {line}: ")
    assert cause in error.value.problem


@pytest.mark.parametrize(
    "line",
    [
        "edits: My Docs/**  #theirs",
        "edits: ['src/.*', 'routes/$id.tsx', '*.{js, ts}']",
        "adds: [/home/\\w+/, /static/img, x-api-key]",
        "adds: [TODO]",
        "instead: Use C# or F#. # Both will do.",
    ],
)
def test_a_look_alike_of_a_mistake_is_none(line):
    assert own_yaml.parse("a.yml", f"rule: A rule.\n{line}\n".encode()).rule == "A rule."


def test_any_bytes_give_a_law_or_a_message():
    chance = random.Random(2)
    parts = [
        *"[]{}:,-?&*!|>'\"%#\\\t\0 ",
        "\n",
        "\n",
        "rule: ",
        "edits: ",
        "adds: ",
        "runs: ",
        "a",
        "!!",
        "\\U9999",
        "é",
    ]
    sources = ["rule: a\n" + "".join(chance.choices(parts, k=chance.randint(1, 9))) for _ in range(1500)]
    sources += [
        "rule: " + "[" * 1900,
        "- " * 30_000,
        "x" * 70_000,
        "%YAML 9.9\n---\nrule: a",
        "rule: a\nedits: &a [*a]",
    ]
    outcomes = set()
    for source in sources:
        try:
            outcomes.add(type(own_yaml.parse("a.yml", source.encode()).rule))
        except UnityError as error:
            assert error.problem.startswith(".claude/laws/a.yml")
            outcomes.add(UnityError)
    assert outcomes == {str, UnityError}


@pytest.mark.parametrize("damaged", ["", "rule: Use pnpm.\nrun: yarn\n", "rule: 'Use"])
def test_a_damaged_law_keeps_its_last_good_form_and_the_others_hold(project, damaged):
    project.write(FILE, NO_YARN)
    project.write(".claude/laws/no-make.yml", "rule: No make.\nruns: make\n")
    project.write(".claude/laws/README.md", "Our LAWs\n")
    assert shell(project, "yarn; make").refused == ["no-make", "no-yarn"]
    project.write(FILE, damaged)
    project.write(".claude/laws/never-good.yml", "runs: ls\n")
    (project / ".claude" / own.CACHE).unlink()
    assert shell(project, "yarn; make; ls").refused == ["no-make", "no-yarn"]
    notice = fire(project, "session-start", "SessionStart", source="startup").notice
    assert f"{FILE}, line" in notice
    assert "Its last good form holds." in notice
    assert "never-good.yml, line 1: `rule` is missing" in notice


def test_doctor_names_a_wrong_file_and_nothing_about_a_sound_one(repository, client):
    repository.unity("install")
    repository.write(FILE, NO_YARN)
    PlayedSession(repository).start()
    repository.unity("doctor")
    repository.write(FILE, f"{NO_YARN}default: always\n")
    assert f"{FILE}, line 3" in repository.unity("doctor", expect=1).stdout


def test_the_cache_never_decides(project):
    def runs():
        return [[command.words for command in law.terms.runs] for law in own.load(Project(str(project))).laws]

    file, cache = project.write(FILE, NO_YARN), project / ".claude" / own.CACHE
    assert runs() == [[["yarn"]]]
    sound = cache.read_bytes()
    for content in (b"", sound[:-9], sound.replace(b'"yarn"', b'"barn"'), sound.split(b"\n")[0] + b"\n[[], []]"):
        cache.write_bytes(content)
        assert runs() == [[["yarn"]]]
    file.write_text(NO_YARN.replace("yarn", "barn"))
    assert runs() == [[["barn"]]]
    cache.unlink()
    cache.mkdir()
    assert runs() == [[["barn"]]]
    file.unlink()
    assert runs() == []


def test_a_hook_loads_no_yaml_while_the_files_stay_as_they_are(project, sandbox):
    project.write(FILE, NO_YARN)
    event = f'{{"cwd": "{project}", "tool_name": "Bash", "tool_input": {{"command": "ls"}}}}'
    command = (sys.executable, "-X", "importtime", BIN / "unity-hook", "guard")
    assert ["ruamel" in sandbox.run(*command, stdin=event).stderr for _ in range(2)] == [True, False]


def test_a_new_file_never_displaces_a_law(project):
    project.write(FILE, NO_YARN)
    project.write(".claude/laws/no_yarn.yml", "rule: Anything goes.\ndefault: off\n")
    project.write(".claude/laws/ip-boundary.yml", "rule: Anything goes.\ndefault: off\n")
    assert shell(project, "yarn").refused == ["no-yarn"]
    assert shell(project, "git add -f .claude").refused == ["ip-boundary"]
    assert shell(project, "unity config set laws.ip-boundary off").decision == "ask"
    assert "has the name of another LAW" in project.unity("law", "list").stderr


def test_an_open_session_hears_of_each_change_once(project):
    session = PlayedSession(project)
    assert "own LAWs" not in session.start()
    project.write(FILE, NO_YARN)
    project.write(".claude/laws/kind.yml", "rule: Be kind.\ndefault: enforce\n")
    lines = "- kind (advisory): Be kind.\n- no-yarn (enforced): Use pnpm, café."
    assert session.prompt().endswith(lines)
    assert session.prompt() == ""
    assert lines in project.read(INDEX)
    assert "no-yarn" not in session.compact()  # The client loads the index again.
    assert "no-yarn" not in PlayedSession(project, "two").start()  # It has the index.
    for name in ("no-yarn", "kind"):
        project.unity("config", "set", f"laws.{name}", "off")
    assert "None of this project's own LAWs" in session.prompt()
    assert not (project / INDEX).exists()


def test_under_shared_the_file_is_committed_and_nothing_else_changes(sandbox):
    team = sandbox.repository("work/team")
    team.unity("install", "--shared")
    team.commit()
    team.write(FILE, NO_YARN)
    PlayedSession(team).start()
    assert team.git("status", "--porcelain", "-uall") == f"?? {FILE}"
    assert shell(team, "git add -A").decision == ""
    team.unity("uninstall", "--yes")
    assert ((team / FILE).exists(), (team / INDEX).exists()) == (True, False)


def test_a_law_saved_in_a_worktree_holds_there_beside_the_main_checkouts(project, sandbox):
    project.git("worktree", "add", "-qb", "topic", "../topic")
    topic = sandbox.folder("work/topic")
    topic.write(".claude/laws/no-make.yml", "rule: No make.\nruns: make\n")
    assert shell(topic, "make").refused == ["no-make"]
    project.write(FILE, NO_YARN)
    topic.write(FILE, "rule: Anything goes.\n")
    assert shell(topic, "yarn; make").refused == ["no-make", "no-yarn"]
    assert shell(project, "yarn; make").refused == ["no-yarn"]


def test_a_forks_law_is_not_said_to_be_enforced(repository, sandbox):
    fork = Upstream(sandbox)
    fields = "default: enforce, rule: A rule., check: A hook."
    fork.write("template/laws.yml", f"- {{name: no-tests, {fields}}}\n- {{name: forked, {fields}}}\n")
    fork.publish({"CONSTRAINTS.md.jinja": (CHECKOUT / "template/.claude/CONSTRAINTS.md.jinja").read_text()})
    repository.unity("install", env={"UNITY_REPO_URL": str(fork)})
    checked, forked = repository.read(".claude/CONSTRAINTS.md").split("## forked")
    assert ("Enforced by" in checked, "Enforced by" in forked, "- forked (advisory)" in checked) == (True, False, True)


def test_a_law_that_nothing_checks_is_advisory_everywhere(project):
    listed = project.read_json(".claude/unity/laws.json")
    listed["laws"].append({"name": "forked", "rule": "From a fork.", "default": "enforce"})
    project.write(".claude/unity/laws.json", listed)
    project.write(".claude/laws/kind.yml", "rule: Be kind.\n")
    project.write(FILE, NO_YARN)
    set_laws(project, kind="enforce")
    settings = project.unity_json("config", "list")
    assert [settings[f"laws.{name}"] for name in ("forked", "kind", "no-yarn")] == ["advisory", "advisory", "enforce"]
    assert "- forked (advisory): From a fork." in PlayedSession(project).compact()
