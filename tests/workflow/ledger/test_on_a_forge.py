"""Branches merge in plain git, and their archives end up in FINALIZED.md."""

import pytest

from tests.support.workflow import load_ledger
from unity_core.project import Project
from unity_workflow.ledger import actions


def finish(repository, text, *, commit_first=False):
    user = Project(str(repository)), None
    task = actions.add(*user, text).task
    actions.done(*user, actions.add(*user, f"step of {text}", parent=task.id).task.id)
    actions.done(*user, task.id)
    if commit_first:
        repository.commit()
    actions.archive(*user)
    repository.commit(text)


def names(repository):
    return sorted(path.name for path in (repository / "docs").iterdir())


def archived(repository):
    return sorted(task.text for task in load_ledger(repository).finalized if task.tier == "minor")


@pytest.mark.parametrize("backlog", [None, "# Plan\r\n- [ ] theirs", "## Next\n- [ ] theirs\n\n## Done\n- [x] old\n"])
@pytest.mark.parametrize("commit_first", [False, True])
def test_branches_merge_without_unity_and_are_folded_in_on_main(repository, backlog, commit_first):
    if backlog:
        repository.write("docs/TODO.md", backlog)
        repository.commit()
    for name in ("one", "two"):
        repository.git("switch", "-qc", f"fix/{name}", "main")
        finish(repository, name, commit_first=commit_first)
        finish(repository, f"{name} again")
        assert len(repository.git("diff", "--name-only", "main").split()) == 1
    repository.git("switch", "-q", "main")
    for name in ("one", "two"):
        repository.git("merge", "--no-edit", f"fix/{name}")
    assert archived(repository) == ["one", "one again", "two", "two again"]

    repository.git("switch", "-qc", "three")
    finish(repository, "three")
    repository.git("switch", "-q", "fix/one")
    finish(repository, "one, after its merge")
    repository.git("switch", "-q", "main")
    assert actions.archive(Project(str(repository)), None).folded == 2
    repository.commit()
    for name in ("three", "fix/one"):
        repository.git("merge", "--no-edit", name)
    actions.archive(Project(str(repository)), None)
    assert names(repository) == ["FINALIZED.md", "TODO.md"][: 2 if backlog else 1]
    assert archived(repository) == ["one", "one again", "one, after its merge", "three", "two", "two again"]


def test_a_squashed_branchs_file_is_folded_once_with_what_was_typed_in_it(repository):
    repository.git("switch", "-qc", "fix")
    finish(repository, "one")
    [name] = names(repository)
    text = repository.read(f"docs/{name}") + "\nTyped by hand.\n"
    repository.git("switch", "-q", "main")
    repository.write("docs/FINALIZED-2026.md", "The user's own")
    for saved in (text, "\ufeff" + text.replace("\n", "\r\n")):
        repository.write(f"docs/{name}", saved)
        repository.unity("tasks", "archive")
    assert names(repository) == ["FINALIZED-2026.md", "FINALIZED.md"]
    assert (archived(repository), repository.read("docs/FINALIZED.md").count("Typed by hand.")) == (["one"], 1)


def test_the_only_branch_is_the_main_one_whatever_its_name(repository):
    repository.git("branch", "-m", "trunk")
    finish(repository, "one")
    assert names(repository) == ["FINALIZED.md"]


def test_a_bare_archive_takes_only_what_unity_handled(repository):
    roadmap = "# Roadmap\n- [x] Import\n- [x] Export\n"
    repository.write("docs/ROADMAP.md", roadmap)
    for words in (("add", "Retry"), ("done", "Retry")):
        repository.unity("tasks", *words)
    assert names(repository) == ["ROADMAP.md", "TODO.md"]
    assert "--all" in repository.unity("tasks", "archive").stdout
    assert (repository.read("docs/ROADMAP.md"), archived(repository)) == (roadmap, ["Retry"])
    assert len(repository.unity_json("tasks", "archive", "--all")) == 2
