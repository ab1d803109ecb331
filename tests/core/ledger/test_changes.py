import random
from collections import Counter

import pytest

from tests.support.workflow import ledger
from unity_core import files
from unity_core.errors import UnityError
from unity_core.ledger import load_ledger
from unity_core.ledger.changes import editing
from unity_core.project import Project


@pytest.fixture
def folder(sandbox):
    return sandbox.folder("app")


def change(folder, action):
    with editing(Project(str(folder)), None) as editor:
        return action(editor)


def add(folder, text, tier=None, parent=None, notes=()):
    return change(folder, lambda editor: editor.add(text, tier, parent and editor.find(parent), notes))[0]


def done(folder, reference, *notes):
    return change(folder, lambda editor: editor.done(editor.find(reference), notes))


def archive(folder):
    return [task.text for task in change(folder, lambda editor: editor.archive())]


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
    assert folder.read("docs/FINALIZED.md").endswith(" (minor)\n\n- [X] one\n  - a note\n\n  more\n")


def test_a_closed_task_with_open_parts_stays_and_an_archived_part_keeps_its_parent(folder):
    ledger(folder, "- [x] A\n", "- [ ] B\n  - parent: A\n  - [x] one\n    - note\n  - [ ] two\n")
    assert archive(folder) == ["one"]
    loaded = load_ledger(str(folder))
    assert [task.text for task in loaded.tasks] == ["A", "B", "two"]
    assert [(task.text, task.notes) for task in loaded.finished_under(loaded.tasks[1])] == [("one", ["note"])]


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
    monkeypatch.setattr(files, "write_atomic", lambda path, data, **options: write(path, data[:-4], **options))
    with pytest.raises(UnityError, match="No task was removed"):
        archive(folder)
    assert folder.read("docs/TODO.md") == "- [x] one\n"


def test_a_save_from_an_editor_in_the_meantime_is_not_overwritten(folder):
    ledger(folder, todo="- [ ] one\n")
    with pytest.raises(UnityError, match="changed meanwhile"), editing(Project(str(folder)), None) as editor:
        folder.write("docs/TODO.md", "- [ ] one\n- [ ] typed just now\n")
        editor.done(editor.find("one"), ())
    assert "typed just now" in folder.read("docs/TODO.md")


def test_the_users_words_stay_text(folder):
    words = "(a) [x] <!-- `$(id)`\n- [ ] no task\n```\n\n# no heading\nblocked: no\n## 2026-01-02 (major)"
    add(folder, words)
    add(folder, "next")
    first, second = load_ledger(str(folder)).tasks
    assert ("\n".join([first.text, *first.notes]), first.blocked, second.text) == (words, "", "next")


def test_a_task_added_below_a_heading_task_is_not_a_part_of_it(folder):
    ledger(folder, "# Plan\r\n## [ ] A\r\n- a note")
    assert add(folder, "B", "major").parent is None
    assert folder.read("docs/ROADMAP.md") == "# Plan\r\n## [ ] A\r\n- a note\r\n\r\n## [ ] B\r\n"


def test_parents_with_the_same_words_are_told_apart(folder):
    minors = [add(folder, "Write docs", parent=add(folder, name, "major").id) for name in ("A", "B")]
    step = add(folder, "Outline", parent=minors[1].id)
    assert (step.tier, step.parent.parent.text) == ("decomposed", "B")
    assert add(folder, "Outline", parent=minors[1].id).id == step.id
    assert len(load_ledger(str(folder)).tasks) == 5


def test_blocking_and_unblocking_gives_the_same_bytes_back(folder):
    before = "10. [~] one\r\n    wrapped\r\n    - [ ] part\r\n## [ ] two\r\n"
    ledger(folder, todo=before)
    for name in ("one", "two"):
        for reason in ("first", "needs\na key"):
            task = change(folder, lambda editor: editor.block(editor.find(name), reason))  # noqa: B023
        assert task.blocked == "needs a key"
    assert load_ledger(str(folder)).next() is None
    for name in ("one", "two"):
        change(folder, lambda editor: editor.block(editor.find(name), None))  # noqa: B023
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
    expected = [task.text for task in load_ledger(str(folder)).tasks]
    expected.append(add(folder, next(names), rng.choice(["major", "minor", "decomposed"])).text)

    while task := load_ledger(str(folder)).next():
        done(folder, task.id, *rng.choice([[], ["seen"]]))
        if rng.random() < 0.4:
            before = folder.read("docs/FINALIZED.md")
            archive(folder)
            assert folder.read("docs/FINALIZED.md").startswith(before)
    archive(folder)

    loaded = load_ledger(str(folder))
    assert (loaded.tasks, loaded.problems) == ([], [])
    assert Counter(task.text for task in loaded.finalized) == Counter(expected)
    words = "\n".join(path.read_text("utf-8-sig") for path in (folder / "docs").iterdir()).split()
    lost = Counter(" ".join(texts).replace("\ufeff", "").split()) - Counter(words)
    assert set(lost) <= {"[", "]", "[~]"}


def test_a_task_that_comes_again_does_not_inherit_the_finished_parts(folder):
    for _ in range(3):
        add(folder, "Release")
        loaded = load_ledger(str(folder))
        assert loaded.finished_under(loaded.tasks[0]) == []
        done(folder, add(folder, "Tag it", parent="Release").id)
        archive(folder)
        loaded = load_ledger(str(folder))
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
