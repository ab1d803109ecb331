"""A file past its limit is refused at once, whatever its size."""

import pytest

from tests.support.sandbox import BIN


@pytest.mark.parametrize(
    ("name", "command"),
    [
        (".claude/settings.json", "doctor"),
        (".claude/settings.local.json", "update"),
        (".claude/unity/record.json", "doctor"),
        ("docs/TODO.md", "tasks list"),
    ],
)
def test_a_huge_file_is_not_read(project, name, command):
    with project.write(name, "").open("ab") as file:
        file.truncate(2 << 30)
    script = f"ulimit -v 1000000; exec {BIN}/unity {command}"
    done = project.sandbox.run("bash", "-c", script, cwd=project, expect=1)
    assert "larger than the limit" in done.stdout + done.stderr and "unexpectedly" not in done.stderr
    (project / name).unlink()


def test_a_full_task_list_takes_no_more_and_stays_readable(project):
    project.write("docs/TODO.md", text := "- [ ] One\n" + "Prose.\n" * 24_999)
    assert "25,000 lines" in project.unity("tasks", "add", "Two", expect=1).stderr
    assert project.read("docs/TODO.md") == text and "One" in project.unity("tasks", "list").stdout
