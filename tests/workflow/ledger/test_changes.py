import random
import re
from collections import Counter
from unittest.mock import Mock

import pytest

from tests.support.workflow import ledger, load_ledger
from unity_core import files
from unity_core.errors import UnityError
from unity_core.project import Project
from unity_workflow.ledger import actions
from unity_workflow.ledger.lines import Lines


@pytest.fixture
def folder(sandbox):
    return sandbox.folder("app")


def add(folder, text, **options):
    return actions.add(Project(str(folder)), None, text, **options).task


def done(folder, reference, *notes):
    return actions.done(Project(str(folder)), None, reference, notes).task


def archive(folder, *references):
    return [task.text for task in actions.archive(Project(str(folder)), None, references, everything=True).tasks]


def test_closing_changes_one_byte(folder):
    before = b"\xef\xbb\xbf1. [ ] one  \r\n\t* caf\xe9\n\nprose\r\n### [~] two"
    folder.write("docs/TODO.md", before)
    done(folder, "one")
    done(folder, "two")
    assert (folder / "docs/TODO.md").read_bytes() == before.replace(b"[ ]", b"[x]").replace(b"[~]", b"[x]")


def test_archiving_takes_the_notes_along_and_leaves_every_other_byte(folder):
    ledger(folder, todo="\ufeff- [X] one\r\n  - a note\r\n\r\n  more\r\n\r\nProse.\r\n- [ ] two", finalized="old")
    assert archive(folder) == ["one"]
    assert folder.read("docs/TODO.md") == "\ufeff\r\nProse.\r\n- [ ] two"
    assert folder.read("docs/FINALIZED.md").startswith("old\n")
    assert folder.read("docs/FINALIZED.md").endswith(" -->\n\n- [X] one\n  - a note\n\n  more\n")


def test_a_ticked_box_stays_under_an_open_task_in_its_file_and_a_part_elsewhere_keeps_its_parent(folder):
    todo = "- [ ] B\n  - parent: A\n  - [x] one\n    - [x] deep\n  - [ ] two\n- [x] linked\n  - parent: B\n"
    ledger(folder, "- [x] A\n", todo, "- [x] step\n  - parent: B\n  - note\n")
    assert archive(folder) == ["step"]
    with pytest.raises(UnityError, match="under an open task"):
        archive(folder, "one")
    assert (folder.read("docs/ROADMAP.md"), folder.read("docs/TODO.md")) == ("- [x] A\n", todo)
    loaded = load_ledger(folder)
    assert ("step", ["note"]) in [(task.text, task.notes) for task in loaded.finished_under(loaded.tasks[1])]


@pytest.mark.parametrize("finalized", [b"```\nnever closed\n", "# Done\n".encode("utf-16"), None])
def test_nothing_is_removed_if_finalized_cannot_take_it(folder, finalized):
    ledger(folder, todo="- [x] one\n", finalized=finalized)
    if finalized is None:
        (folder / "docs/FINALIZED.md").mkdir()
    with pytest.raises(UnityError, match=r"FINALIZED\.md"):
        archive(folder)
    assert folder.read("docs/TODO.md") == "- [x] one\n"


def test_nothing_is_removed_if_the_write_did_not_reach_the_disk(folder, monkeypatch):
    ledger(folder, todo="- [x] one\n")
    write = files.write_atomic
    monkeypatch.setattr(
        files,
        "write_atomic",
        lambda path, data, **options: write(path, data[:-4] if "FINALIZED" in path else data, **options),
    )
    with pytest.raises(UnityError, match="No task was removed"):
        archive(folder)
    assert folder.read("docs/TODO.md") == "- [x] one\n"


@pytest.mark.parametrize("nth_write", [1, 2, 3])
def test_a_save_from_an_editor_at_any_moment_is_kept_and_nothing_is_doubled(folder, monkeypatch, nth_write):
    ledger(folder, todo="- [x] one\n")
    write, writes = files.write_atomic, []

    def write_while_the_user_saves(path, data, **options):
        write(path, data, **options)
        writes.append(path)
        if len(writes) == nth_write:
            folder.write("docs/TODO.md", folder.read("docs/TODO.md") + "  - a late note\n- [ ] typed just now\n")

    monkeypatch.setattr(files, "write_atomic", write_while_the_user_saves)
    assert archive(folder) == ["one"]
    assert folder.read("docs/TODO.md") == "- [ ] typed just now\n"
    assert [(task.text, task.notes) for task in load_ledger(folder).finalized] == [("one", ["a late note"])]


@pytest.mark.parametrize("typed_since", ["", "- [ ] new\n"])
def test_an_archive_that_was_killed_halfway_is_finished_without_a_duplicate(folder, monkeypatch, typed_since):
    ledger(folder, todo="- [x] one\n  - [x] part\n- [x] one\n")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Lines, "save", Mock(side_effect=KeyboardInterrupt))
        archive(folder)
    folder.write("docs/TODO.md", folder.read("docs/TODO.md") + typed_since)
    archive(folder)
    assert folder.read("docs/TODO.md") == typed_since
    assert [task.text for task in load_ledger(folder).finalized] == ["one", "part", "one"]


def test_a_file_that_is_put_back_after_an_archive_is_not_archived_twice(folder):
    for _ in range(2):
        folder.write("docs/TODO.md", "- [x] one\n- [ ] two\n")
        assert archive(folder) == ["one"]
    assert folder.read("docs/FINALIZED.md").count("one") == 1


def test_the_users_words_stay_text(folder):
    words = "(a) [x] <!-- `$(id)`\n- [ ] no task\n```\n\n# no heading\nblocked: no\n## 2026-01-02 (major)"
    add(folder, words)
    add(folder, "next")
    first, second = load_ledger(folder).tasks
    assert ("\n".join([first.text, *first.notes]), first.blocked, second.text) == (words, "", "next")


def test_a_task_added_below_a_heading_task_is_not_a_part_of_it(folder):
    ledger(folder, "# Plan\r\n## [ ] A\r\n- a note")
    assert add(folder, "B", tier="major").parent is None
    assert folder.read("docs/ROADMAP.md") == "# Plan\r\n## [ ] A\r\n- a note\r\n\r\n## [ ] B\r\n"


def test_parents_with_the_same_words_are_told_apart(folder):
    minors = [add(folder, "Write docs", parent=add(folder, name, tier="major").id) for name in ("A", "B")]
    step = add(folder, "Outline", parent=minors[1].id)
    assert (step.tier, step.parent.parent.text) == ("decomposed", "B")
    assert add(folder, "Outline", parent=minors[1].id).id == step.id
    assert len(load_ledger(folder).tasks) == 5


def test_blocking_and_unblocking_gives_the_same_bytes_back(folder):
    before = "10. [~] one\r\n    wrapped\r\n    - [ ] part\r\n## [ ] two\r\n"
    ledger(folder, todo=before)
    for name in ("one", "two"):
        for reason in ("first", "needs\na key"):
            task = actions.block(Project(str(folder)), None, name, reason).task
        assert task.blocked == "needs a key"
    assert load_ledger(folder).next() is None
    for name in ("one", "two"):
        actions.unblock(Project(str(folder)), None, name)
    assert folder.read("docs/TODO.md") == before


def random_file(rng, names):
    lines = []
    for _ in range(rng.randrange(12)):
        task = f"{rng.choice(['-', '*', '3.', '  -', '    *', '##', '###'])} [{rng.choice(' ~xX')}] {next(names)}"
        other = rng.choice(["", f"prose {next(names)}", f"  - note {next(names)}", "# Part", "```\n- [ ] no\n```"])
        lines.append(rng.choice([task, task, other]))
    return rng.choice(["", "\ufeff"]) + ("\n".join(lines) + rng.choice(["", "\n"])).replace(
        "\n", rng.choice(["\n", "\r\n"])
    )


@pytest.mark.parametrize("seed", range(40))
def test_working_through_any_ledger_loses_no_task_and_no_line(folder, seed):
    rng = random.Random(seed)
    names = (f"né{number}." for number in range(1000))
    texts = [random_file(rng, names) for _ in range(3)]
    ledger(folder, *texts)
    expected = [task.text for task in load_ledger(folder).tasks]
    expected.append(add(folder, next(names), tier=rng.choice(["major", "minor", "decomposed"])).text)

    while task := load_ledger(folder).next():
        done(folder, task.id, *rng.choice([[], ["seen"]]))
        if rng.random() < 0.4:
            before = folder.read("docs/FINALIZED.md")
            archive(folder)
            assert folder.read("docs/FINALIZED.md").startswith(before)
    archive(folder)

    loaded = load_ledger(folder)
    assert (loaded.tasks, loaded.problems) == ([], [])
    assert Counter(task.text for task in loaded.finalized) == Counter(expected)
    words = "\n".join(path.read_text("utf-8-sig") for path in (folder / "docs").iterdir()).split()
    lost = Counter(" ".join(texts).replace("\ufeff", "").split()) - Counter(words)
    assert set(lost) <= {"[", "]", "[~]"}


def test_a_task_that_comes_again_does_not_inherit_the_finished_parts(folder):
    for _ in range(3):
        add(folder, "Release")
        loaded = load_ledger(folder)
        assert loaded.finished_under(loaded.tasks[0]) == []
        done(folder, add(folder, "Tag it", parent="Release").id)
        archive(folder)
        loaded = load_ledger(folder)
        assert [task.text for task in loaded.finished_under(loaded.tasks[0])] == ["Tag it"]
        done(folder, "Release")
        archive(folder)


def test_closing_an_archived_task_again_does_not_close_a_similar_one(folder):
    ledger(folder, todo="- [x] Add login\n- [ ] Add login page\n")
    archive(folder)
    with pytest.raises(UnityError, match="already archived"):
        done(folder, "Add login")
    assert folder.read("docs/TODO.md") == "- [ ] Add login page\n"


def test_a_heading_like_an_archive_entry_does_not_send_the_change_to_another_file(folder):
    ledger(folder, "## 2026-04-01 (minor)\n- [ ] Dark mode\n", "# To do\nSome prose.\n")
    assert done(folder, "Dark mode").tier == "major"
    assert folder.read("docs/ROADMAP.md") == "## 2026-04-01 (minor)\n- [x] Dark mode\n"
    assert folder.read("docs/TODO.md") == "# To do\nSome prose.\n"


@pytest.mark.parametrize("first", [False, True])
@pytest.mark.parametrize(
    "before",
    ["- [ ] a", "- [ ] a\r\n\r\nProse.", "Prose.\n", "Prose.\n\n\n", "# T\n## [ ] a\nWhy.\n", "\ufeff  * [ ] a\n"],
)
def test_tasks_that_come_and_go_leave_the_teams_file_byte_for_byte(folder, before, first):
    folder.write("docs/TODO.md", before)
    for name in ("one", "two"):
        add(folder, name, notes=["why"], first=first)
    for name in ("one", "two"):
        done(folder, name, "seen")
        archive(folder)
    assert folder.read("docs/TODO.md") == before


@pytest.mark.parametrize(
    "expected",
    [
        "# Plan\n\n## Next\n- [ ] a\n- [ ] new\n\n## Completed\n- [x] b\n",
        "## Next\r\n- [ ] new\r\n\r\n## \u2705 Done (2026)\r\n### May\r\n- [ ] b\r\n## Notes\r\nProse.",
        "## Offen\n  * [ ] a\n  - [ ] new\n## Erledigt\n- [x] b\n",
        "\ufeff- [ ] new\n## Completed tasks\n- [x] b\n",
        "# Notes\n- [ ] a\n- [ ] new\n",
        "## Done\n- [x] b\n## Not done\n- [ ] a\n- [ ] new\n",
        "## [ ] a\nWhy.\n## [ ] new\n## References\nA book.\n",
    ],
)
def test_a_new_task_lands_among_the_open_ones_and_leaves_no_trace(folder, expected):
    before = re.sub(r"[ #-]*\[ \] new\r?\n", "", expected)
    folder.write("docs/TODO.md", before)
    task = add(folder, "new")
    assert folder.read("docs/TODO.md") == expected
    done(folder, task.id)
    archive(folder, task.id)
    assert folder.read("docs/TODO.md") == before


def test_first_does_not_mean_under_a_finished_heading(folder):
    folder.write("docs/TODO.md", "## Done\n- [x] b\n## Next\n- [ ] a\n")
    add(folder, "new", first=True)
    assert folder.read("docs/TODO.md").endswith("## Next\n- [ ] new\n- [ ] a\n")
