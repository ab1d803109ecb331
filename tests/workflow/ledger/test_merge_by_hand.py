"""On files that people edited, the driver never does worse than git."""

import re
import subprocess
from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from unity_core.project import find_project
from unity_workflow.ledger import conflicts
from unity_workflow.ledger.copying import copy_task
from unity_workflow.ledger.merge import Disagreement, merge
from unity_workflow.ledger.model import Ledger

BLOCKS = st.sampled_from(
    [
        *("- [ ] Write tests", "- [x] Write tests", "- [ ] Ship", "- [~] Review", "  - [ ] Part", "## [ ] Epic"),
        *("  - see the wiki", "    - a detail", "  wrapped words", "  - blocked: why", "## API", "## Web", ""),
        *("Some prose.", "```\nmake\n```", "```\nmake test\n```", "  ```\n  - [ ] no\n  ```", "---"),
    ]
)


@st.composite
def versions(draw):
    base = draw(st.lists(BLOCKS, max_size=8))
    sides = []
    for name in ("ours", "theirs"):
        lines = list(base)
        for edit in draw(st.lists(st.sampled_from(["add", "add", "drop", "tick", "reword", "move"]), max_size=4)):
            place = draw(st.integers(0, len(lines)))
            if edit == "add" or place == len(lines):
                lines.insert(place, draw(BLOCKS))
            elif edit == "move":
                lines.insert(draw(st.integers(0, len(lines) - 1)), lines.pop(place))
            elif edit == "drop":
                del lines[place]
            elif "```" not in lines[place]:
                lines[place] = lines[place].replace("[ ]", "[x]") if edit == "tick" else f"{lines[place]} {name}"
        sides.append(lines)
    return ["".join(f"{line}\n" for line in lines) for lines in (base, *sides)]


def counted(text):
    return Counter(re.sub(r"\[.\]", "[]", line) for line in text.splitlines() if line.strip())


@settings(max_examples=500, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(versions(), st.booleans())
def test_gits_clean_result_stands_and_no_added_line_is_dropped(tmp_path, monkeypatch, texts, were_archived):
    monkeypatch.setattr(conflicts.Archives, "hold", lambda self, task: were_archived)
    base, ours, theirs = paths = [tmp_path / name for name in ("base", "ours", "theirs")]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    by_git = subprocess.run(["git", "merge-file", "-p", ours, base, theirs], capture_output=True, text=True)
    is_merged = conflicts.merge_files(*map(str, paths), str(tmp_path / "TODO.md"))
    if not by_git.returncode:
        assert (is_merged, ours.read_text()) == (True, by_git.stdout)
    elif not is_merged:
        assert ours.read_text() == texts[1]
    else:
        before, mine, others = map(counted, texts)
        for side, other in ((mine, others), (others, mine)):
            assert not (side - before) - (before - other) - counted(ours.read_text())


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "expected"),
    [
        ("# A\n# B\n", "# A\n- [x] t\n# B\n", "# A\n# B\n- [ ] t\n", "# A\n- [x] t\n# B\n- [ ] t\n"),
        ("", "```\na\n```\n", "```\nb\n```\n", "```\na\n```\n```\nb\n```\n"),
        (
            "- [ ] a\n",
            "- [ ] a\n  - b\n    - c\n",
            "- [ ] a\n  - d\n    - c\n",
            "- [ ] a\n  - b\n    - c\n  - d\n    - c\n",
        ),
    ],
)
def test_equal_lines_in_other_places_all_stay(base, ours, theirs, expected):
    assert merge("minor", base, ours, theirs, lambda task: False) == expected


@pytest.mark.parametrize("archived", [False, True])
@pytest.mark.parametrize(
    "texts",
    [
        ("- [ ] Add search\n", "- [ ] Add fast search\n", "- [ ] Add search box\n"),
        ("- [ ] a\n- [ ] b\n- [ ] c\n", "- [ ] b\n- [ ] a\n- [ ] c\n", "- [ ] a\n- [ ] c\n- [ ] b\n"),
    ],
)
def test_two_rewordings_or_two_orders_are_a_conflict(texts, archived):
    with pytest.raises(Disagreement):
        merge("minor", *texts, lambda task: archived)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("- Android\n  - [x] Write tests\n", "- iOS\n  - [ ] Write tests\n"),
        ("**Android**\n- [x] Write tests\n", "**iOS**\n- [ ] Write tests\n"),
        ("- [ ] Add retries to\n  the payment client\n", "- [ ] Add retries to\n  the mail client\n"),
    ],
)
def test_two_new_tasks_that_only_start_alike_both_stay(ours, theirs):
    base = "## UI\n- [ ] C\n"
    assert merge("minor", base, base + ours, base + theirs, lambda task: False) == base + ours + theirs


@pytest.mark.parametrize("base", ["", "- [ ] Old\n"])
def test_a_task_that_was_copied_to_a_worktree_merges_back_as_one_and_in_its_place(project, base):
    if base:
        project.write("docs/TODO.md", base)
    project.git("add", "-A")
    project.git("commit", "--allow-empty", "-m", "Plan")
    for text in ("Earlier", "Ship", "Later"):
        project.unity("tasks", "add", text)
    project.git("worktree", "add", "-q", "../side")
    side = project.sandbox.folder("work/side")
    source, target = (Ledger.of(find_project(str(folder))) for folder in (project, side))
    copy_task(source.find("Ship"), source, target)
    versions = side.read("docs/TODO.md"), project.read("docs/TODO.md")
    for ours, theirs in (versions, versions[::-1]):
        assert merge("minor", base, ours, theirs, lambda task: False) == versions[1]
