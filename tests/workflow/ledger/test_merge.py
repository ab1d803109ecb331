"""Branches that each add, close or archive tasks merge with no conflict, and reopen nothing."""

import random
import shutil

import pytest

from tests.support.sandbox import BIN
from tests.support.workflow import configure, ledger, load_ledger
from unity_core.errors import UnityError
from unity_core.project import Project
from unity_workflow.ledger import FILE_NAMES, actions, conflicts, merge_driver
from unity_workflow.ledger.merge import Disagreement, merge


def merged(base, ours, theirs, archived=True):
    return merge("minor", base, ours, theirs, lambda task: archived)


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "expected"),
    [
        ("- [ ] a\n- [ ] b", "- [x] a\n- [ ] b", "- [ ] a\n- [x] b", "- [x] a\n- [x] b\n"),
        ("- [ ] a\n", "- [~] a\n", "- [x] a\n  > seen\n", "- [x] a\n  > seen\n"),
        (
            "- [ ] a\n- [ ] b\n",
            "- [ ] b\n",
            "- [~] a\n  - blocked: why\n- [ ] b\n",
            "- [x] a\n  - blocked: why\n- [ ] b\n",
        ),
        ("- [ ] a\n", "", "- [~] a\n  - a finding\n", "- [x] a\n  - a finding\n"),
        ("- [x] a\n", "", "- [ ] a\n", "- [ ] a\n"),
        ("", "# To do\n\n- [ ] a\n", "# To do\n\n- [ ] b\n- [x] a\n", "# To do\n\n- [ ] b\n- [x] a\n"),
        ("- [ ] a\n", "\ufeff- [ ] a\r\n- [ ] b\r\n", "- [x] a\n- [ ] c", "\ufeff- [x] a\r\n- [ ] b\r\n- [ ] c\r\n"),
        ("- [ ] a\n", "- [ ] a\n## [ ] b\n", "- [ ] a\n- [ ] c\n", "- [ ] a\n- [ ] c\n## [ ] b\n"),
        ("- [ ] a\n- [ ] b\n", "- [x] a\n- [ ] b\n", "- [ ] b\n- [ ] a\n", "- [ ] b\n- [x] a\n"),
        ("# A\n- [ ] a\n# B\n- [ ] a\n", "# A\n# B\n- [ ] a\n", "# A\n- [ ] a\n# B\n", "# A\n# B\n"),
        ("Old.\n- [ ] a\n", "New.\n- [ ] a\n", "Old.\n- [x] a\n", "New.\n- [x] a\n"),
    ],
)
def test_merging_by_task(base, ours, theirs, expected):
    assert merged(base, ours, theirs) == expected


@pytest.mark.parametrize(
    "versions", [("Old.\n", "Ours.\n", "Theirs.\n"), ("- [ ] a\n", "- [ ] a, reworded\n", "- [x] a\n")]
)
def test_a_real_disagreement_is_left_to_a_person(versions):
    with pytest.raises(Disagreement):
        merged(*versions, archived=False)


def backlog(rng):
    lines = ["# Backlog", "", "Our own words.", ""]
    for number in range(rng.randrange(8)):
        lines += rng.choice([[], [], ["", f"## Part {number}", ""]])
        lines.append(f"- [{rng.choice('  ~x')}] old {number}.")
        lines += rng.choice([[], [], [f"  - why {number}"], [f"  - [ ] nested {number}."]])
    return rng.choice(["\n", "\r\n"]).join(lines) + rng.choice(["", "\n"])


def work(folder, rng, side):
    user = Project(str(folder)), None
    for number in range(rng.randrange(1, 8)):
        task = rng.choice([None, *(task.id for task in load_ledger(folder).tasks if task.open)])
        choices = [
            lambda: actions.add(*user, f"{side} {number}.", first=rng.random() < 0.3),  # noqa: B023
            lambda: actions.archive(*user, everything=True),
        ]
        if task:
            choices += [
                lambda: actions.done(*user, task, rng.choice([[], [f"seen by {side}"]])),  # noqa: B023
                lambda: actions.done(*user, task),  # noqa: B023
                lambda: actions.start(*user, task),  # noqa: B023
                lambda: actions.add(*user, f"{side} step {number}.", parent=task),  # noqa: B023
            ]
        try:
            rng.choice(choices)()
        except UnityError:
            continue  # It has open parts.


def texts(folder):
    paths = {kind: folder / f"docs/{name}" for kind, name in FILE_NAMES.items()}
    return {kind: path.read_bytes().decode() if path.exists() else "" for kind, path in paths.items()}


@pytest.mark.parametrize("seed", range(80))
def test_any_two_branches_merge_lose_nothing_and_reopen_nothing(sandbox, seed):
    rng = random.Random(seed)
    base, result = sandbox.folder("base"), sandbox.folder("result")
    base.write("docs/TODO.md", backlog(rng))
    if rng.random() < 0.7:
        work(base, rng, "base")
    sides = [sandbox.folder(name) for name in ("ours", "theirs")]
    for side in sides:
        shutil.copytree(base / "docs", side / "docs")
        work(side, rng, side.path.name)
    ledgers = [load_ledger(side) for side in sides]
    archived = {task.text for each in ledgers for task in each.finalized}
    for kind, name in FILE_NAMES.items():
        versions = [texts(folder)[kind] for folder in (base, *sides)]
        result.write(f"docs/{name}", merge(kind, *versions, lambda task: task.text in archived))

    assert_joins(result, ledgers)


@pytest.mark.parametrize("seed", range(8))
def test_any_three_branches_merge_in_git_with_the_driver_or_with_resolve(repository, seed):
    rng = random.Random(seed)
    project = Project(str(repository))
    if has_driver := seed % 2:
        merge_driver.register(project, str(BIN / "unity"))
    repository.write("docs/TODO.md", backlog(rng))
    repository.commit()
    ledgers = []
    for name in ("one", "two", "three"):
        repository.git("switch", "-qc", name, "main")
        work(repository, rng, name)
        repository.commit()
        ledgers.append(load_ledger(repository))
    for name in ("one", "two"):
        repository.git("merge", name, expect=0 if has_driver else None)
        conflicts.resolve(project)
        repository.git("commit", "--allow-empty", "-m", "Merge")
    assert_joins(repository, ledgers)


def assert_joins(result, ledgers):
    after = load_ledger(result)
    assert after.problems == []
    assert "Our own words." in texts(result)["minor"]
    for tasks in (after.tasks, after.finalized):
        assert len({task.text for task in tasks}) == len(tasks)
    now = {task.text: task for task in (*after.finalized, *after.tasks)}
    before = [task for each in ledgers for task in (*each.tasks, *each.finalized)]
    assert set(now) == {task.text for task in before}
    assert {text for text, task in now.items() if not task.open} == {task.text for task in before if not task.open}
    notes = {(task.text, note) for task in (*after.tasks, *after.finalized) for note in task.notes}
    assert notes == {(task.text, note) for task in before for note in task.notes}
    for task in before:
        if task.open and now[task.text].open:
            assert now[task.text].id == task.id


def branches(repository, folder="docs"):
    """Each of two branches closes and archives a task, and adds one. `two` also starts the one that `one` archives."""
    repository.write(f"{folder}/TODO.md", "# Backlog\n\n- [ ] first\n- [ ] second\n- [ ] third\n")
    repository.commit()
    user = Project(str(repository)), None
    for name, task in (("one", "first"), ("two", "second")):
        repository.git("switch", "-qc", name, "main")
        actions.start(*user, "first")
        actions.done(*user, task)
        actions.archive(*user, everything=True)
        actions.add(*user, f"from {name}")
        repository.commit()


def assert_merged(repository):
    after = load_ledger(repository)
    assert sorted(task.text for task in after.tasks) == ["from one", "from two", "third"]
    assert sorted(task.text for task in after.finalized) == ["first", "second"]
    assert after.problems == []


@pytest.mark.parametrize("command", ["merge", "rebase", "cherry-pick"])
def test_git_uses_the_driver(repository, command):
    merge_driver.register(Project(str(repository)), str(BIN / "unity"))
    assert repository.git("status", "--porcelain") == ""
    branches(repository)
    repository.git(command, "one")
    assert_merged(repository)


def test_the_driver_follows_the_folder_and_serves_a_worktree(repository, sandbox):
    merge_driver.register(Project(str(repository)), str(BIN / "unity"))
    configure(repository, {"ledger": {"folder": "Team [notes]/tasks"}})
    branches(repository, "Team [notes]/tasks")
    worktree = sandbox.folder("work/tree")
    repository.git("worktree", "add", "-q", worktree, "one")
    worktree.git("merge", "two")
    assert_merged(worktree)


@pytest.mark.parametrize("style", ["merge", "diff3", "zdiff3"])
@pytest.mark.parametrize("committed", [False, True])
def test_resolve_mends_a_conflict_made_without_the_driver(repository, style, committed):
    branches(repository)
    repository.git("-c", f"merge.conflictStyle={style}", "merge", "one", expect=1)
    if committed:
        repository.commit()
    assert "unity tasks resolve" in repository.unity("tasks", "next", expect=1).stderr
    assert "TODO.md" in repository.unity("tasks", "resolve").stdout
    assert_merged(repository)
    assert repository.git("ls-files", "--unmerged") == ""


def test_with_the_tool_gone_git_leaves_an_ordinary_conflict(repository):
    merge_driver.register(Project(str(repository)), "/gone/100% it's/unity")
    branches(repository)
    repository.git("merge", "one", expect=1)
    assert all(words in repository.read("docs/TODO.md") for words in ("<<<<<<<", "from one", "from two"))


def test_unregistering_leaves_git_as_it_was_and_a_teams_driver_is_kept(repository):
    ledger(repository)
    repository.write(".gitattributes", "docs/FINALIZED.md merge=union\n")
    repository.write(".git/info/attributes", "*.bin -diff")
    config = repository.read(".git/config")
    for _ in range(2):
        merge_driver.register(Project(str(repository)), str(BIN / "unity"))
    drivers = repository.git("check-attr", "merge", "docs/FINALIZED.md", "Docs/todo.md", "src/docs/TODO.md")
    assert [line.split()[-1] for line in drivers.splitlines()] == ["union", "unity-ledger", "unspecified"]
    merge_driver.unregister(Project(str(repository)))
    assert (repository.read(".git/config"), repository.read(".git/info/attributes")) == (config, "*.bin -diff")
