import pytest

from tests.support.workflow import ledger, load_ledger
from unity_core.project import Project
from unity_workflow.ledger.location import Location
from unity_workflow.ledger.markdown import Document


@pytest.fixture
def folder(sandbox):
    return sandbox.folder("app")


def read(text):
    return [(task.status, task.text) for task in Document(text, "minor").tasks]


@pytest.mark.parametrize("marker", ["- ", "* ", "+ ", "1. ", "12) ", "1.2 ", "## ", "### 3. ", "   -   ", "\t- ", "-"])
def test_a_box_after_any_marker_is_a_task(marker):
    text = "".join(f"{marker}[{mark}] task {mark}.\n" for mark in " ~xX")
    assert read(text) == [("pending", "task  ."), ("in_progress", "task ~."), ("done", "task x."), ("done", "task X.")]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff- [ ] one\n- [x] two\n",
        "- [ ] one\r\n- [x] two\r\n",
        "- [ ] one\r- [x] two",
        "\n\n- [ ] one  \n\n\n\nSome prose, with [ ] in it.\n\n- [x] two\n\n",
        "- [  ] one\n- [ x] two\n",
        "- [] one\n  - a note\n    and more\n- [x] two\n",
        "- [ ] one\n```\n- [ ] no\n~~~\n- [ ] no\n```\n- [x] two\n",
        "- [ ] one\n  ````md\n  ```\n  - [ ] no\n  ```\n  ````\n- [x] two\n",
        "~~~\n- [ ] no\n~~~\n- [ ] one\n```inline``` is no fence\n- [x] two\n",
        "- ```\n  - [ ] no\n  ```\n- [ ] one\n- [x] two\n",
        "<!--\n- [ ] no\n-->\n- [ ] one\n<!-- - [ ] no -->\n> - [ ] no\n- [x] two\n",
        "- [x](https://example.com)\n- [x][ref]\n- [ ]\n- [?] no\n- [ ] one\n- [x] two\n",
    ],
)
def test_files_as_people_type_them(text):
    assert read(text) == [("pending", "one"), ("done", "two")]
    assert "".join(Document(text, "minor").lines) == text


def test_notes_fields_and_nesting(folder):
    roadmap = "## [ ] Ship\nWhy it matters.\n- [ ] Pack\n## Ideas\n- [ ] Later\n"
    todo = "- [ ] Login\n  - by Friday\n  - **Blocked:** needs a key\n  - Parent: ship\n  - [ ] Form\nProse.\n  - no\n"
    ledger(folder, roadmap, todo)
    ship, pack, later, login, form = load_ledger(folder).tasks
    assert (ship.notes, login.notes, login.blocked) == (["Why it matters."], ["by Friday"], "needs a key")
    assert [task.parent for task in (pack, later, login, form)] == [ship, None, ship, login]
    assert form.notes == []


@pytest.mark.parametrize(
    ("roadmap", "todo", "decomposed", "expected"),
    [
        ("- [~] A", "- [~] B", "- [x] c\n- [ ] d", "d"),
        ("- [ ] A", "- [ ] B", "- [ ] c\n- [~] d", "d"),
        ("- [~] A", "- [ ] B\n- [~] C", "- [x] d", "C"),
        ("- [ ] A\n- [~] B", "- [X] C", "", "B"),
        ("- [x] A", "- [x] B", "- [x] c", None),
        ("", "- [~] B\n  - [x] one\n  - [ ] two", "", "two"),
        ("", "- [ ] B\n- [ ] C", "- [~] d\n  - blocked: why\n  - parent: B", "C"),
        ("- [ ] A\n  - blocked: why\n- [ ] Z", "- [ ] B\n  - parent: A", "- [ ] c\n  - parent: B", "Z"),
        ("", "- [ ] B\n  - parent: C\n- [ ] C\n  - parent: B", "", "C"),
        ("", "- [ ] B\n  - parent: nobody", "", "B"),
        ("", "- [ ] B\n  - blocked by nothing much, says the note", "", "B"),
    ],
)
def test_the_cascade(folder, roadmap, todo, decomposed, expected):
    ledger(folder, roadmap, todo, decomposed)
    task = load_ledger(folder).next()
    assert (task and task.text) == expected


def test_an_id_survives_moves_and_changes_of_status_and_tells_twins_apart(folder):
    ledger(folder, todo="- [ ] one\n- [ ] two\n- [ ] two\n")
    before = [task.id for task in load_ledger(folder).tasks]
    ledger(folder, todo="# New\r\n* [~] two\r\n* [ ] two\r\n* [x] one\r\n")
    assert [task.id for task in load_ledger(folder).tasks] == [*before[1:], before[0]]
    assert len(set(before)) == 3


def test_files_in_another_letter_case_are_the_ledger(folder):
    assert Location(Project(str(folder))).stamp() == ""
    folder.write("Docs/todo.md", "- [ ] one\n")
    assert load_ledger(folder).next().text == "one"
    assert Location(Project(str(folder))).stamp()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("- [ ] one\n".encode("utf-16"), "UTF-16"),
        ("- [ ] café\n".encode("cp1252"), "not UTF-8"),
        (b"- [ ] one\n```\n- [ ] two\n", "line 2 never closes"),
        (b"<<<<<<< HEAD\n- [ ] one\n=======\n- [x] one\n>>>>>>> other\n", "merge conflict on line 1"),
    ],
)
def test_a_file_that_may_be_misread_names_the_cause(folder, content, cause):
    folder.write("docs/TODO.md", content)
    loaded = load_ledger(folder)
    assert cause in loaded.problems[0]
    assert "TODO.md" in loaded.summary()


def test_summary_and_last_finalized(folder):
    entries = "".join(f"\n## 2026-01-02 (minor)\n\n- [x] old {number}\n  - [x] part\n" for number in range(3000))
    ledger(folder, "- [ ] A", "- [~] B\n- [ ] C\n  - blocked: why\n- [x] D", finalized=entries)
    loaded = load_ledger(folder)
    assert loaded.summary() == "major: 1 pending; minor: 1 in progress, 1 blocked, 1 done"
    assert loaded.last_finalized() == "old 2999"
    assert (loaded.finalized[0].tier, loaded.finalized[0].finalized_on) == ("minor", "2026-01-02")


@pytest.mark.parametrize("rest", ["  the client\n  for good\n", "the client\r\nfor good\r\n", "\tthe client for good"])
def test_a_wrapped_task_has_its_whole_sentence_and_the_id_of_its_first_line(folder, rest):
    ledger(folder, todo="- [ ] Move it out of\n")
    [short] = load_ledger(folder).tasks
    ledger(folder, todo=f"- [ ] Move it out of\n{rest}", decomposed="- [ ] step\n  - parent: Move it out of\n")
    task, step = load_ledger(folder).tasks
    assert (task.text, task.notes, task.id) == ("Move it out of the client for good", [], short.id)
    assert step.parent is task


@pytest.mark.parametrize("below", ["  - note", "  > note", "  **Status:** late", "  Owner: me", "\n  note", "Prose"])
def test_a_note_is_no_part_of_the_text(below):
    assert read(f"- [ ] one\n{below}\n") == [("pending", "one")]


@pytest.mark.parametrize("line", ["- \u2b1c Export", "\u2610 Export", "1. Export \u2705", "* :x: Export"])
def test_a_task_that_is_marked_with_an_emoji_gives_a_warning(folder, line):
    ledger(folder, todo=f"## \u2705 Plan\n- [ ] one \u2705\n{line}\n")
    assert "on line 3 is skipped" in load_ledger(folder).problems[0]
