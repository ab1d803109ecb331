"""A dispatch for a task that is not committed: its worktree has the task, and the merge leaves one of it."""

import pytest

from tests.support.dispatcher import finished_dispatch, merge
from unity_dispatch import records
from unity_dispatch.run import ledger_task


@pytest.mark.parametrize(
    ("committed", "now"),
    [
        (None, "- [ ] Private\n- [ ] Paint\n"),
        (
            "# To do\r\n- [ ] Sand\r\n\r\n# Done\r\n",
            "# To do\r\n- [ ] Sand\r\n- [ ] Private\r\n- [ ] Paint\r\n\r\n# Done\r\n",
        ),
        ("- [ ] Fence\n  - [ ] Sand\n", "- [ ] Private\n- [ ] Fence\n  - [ ] Sand\n  - [ ] Paint\n"),
        ("\ufeff- [ ] Sand", "\ufeff- [ ] Sand\n\n## Later\n\n- [ ] Private\n- [ ] Paint\n"),
        ("- [ ] Paint\n- [ ] Sand", "- [ ] Paint\n  - In green.\n- [ ] Sand\n- [ ] Private\n"),
    ],
    ids=["new file", "new task", "new step", "new heading", "new note"],
)
def test_only_that_task_is_brought_along_and_it_lands_once(project, monkeypatch, committed, now):
    monkeypatch.setenv("HOME", str(project.sandbox.home))
    if committed:
        project.write("docs/TODO.md", committed)
        project.commit()
    project.write("docs/TODO.md", now)
    before = {task["text"]: task for task in project.unity_json("tasks", "list")}
    work = finished_dispatch(project, "paint", task=before["Paint"]["id"])
    record = records.load("paint")

    assert list(ledger_task.bring_along(record, record.worktree)) == ["docs/TODO.md"]
    brought = {task["text"]: task for task in work.unity_json("tasks", "list")}
    assert brought["Paint"] == before["Paint"] and brought.keys() == before.keys() - {"Private"}

    work.unity("tasks", "done", "Paint")
    work.commit("Paint")
    merge(project, "paint")
    after = project.unity_json("tasks", "list", "--all")
    assert sorted((task["text"], task["status"] == "done") for task in after) == [
        (text, text == "Paint") for text in sorted(before)
    ]
