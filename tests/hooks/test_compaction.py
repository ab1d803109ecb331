"""What comes back after a compaction."""

import random
from pathlib import Path

import pytest

from tests.support.harness import PlayedSession
from unity_hooks.event import CONTEXT_CAP, Event
from unity_hooks.steps.context import Section, fit


def units(text):
    return len(text.encode("utf-16-le")) // 2


def halves(context):
    prefix, suffix = context.split("# DYNAMIC SUFFIX")
    assert prefix.startswith("# STABLE PREFIX\n")
    return prefix, suffix


def test_the_state_comes_back(project):
    session = PlayedSession(project)
    project.git("switch", "-qc", "feature/retry")
    project.write("docs/TODO.md", "- [~] Add a retry\n")
    project.write("upload.py", "")
    request = 'Retry  3 times,\n\tthen say "gave up" \N{ROCKET}'
    session.prompt(request)
    session.unity("note", "never", "pass", "--force")
    session.unity("note", "- the hook is slow")
    session.unity("note", "-", stdin="From standard input\n")
    session.stop("I added the loop.", session_crons=[{"prompt": "Scheduled words"}])
    session.prompt("Scheduled words")
    session.prompt("<task-notification>Finished</task-notification>")
    session.prompt("Now the docs")
    _, suffix = halves(session.compact())
    for fact in (
        "Add a retry",
        "Git Flow: off",
        "never pass --force",
        "standard input",
        "hook is slow",
    ):
        assert fact in suffix and fact in project.read(".claude/.session-state.md")
    assert "feature/retry" in project.read(".claude/.session-state.md") and "upload.py" not in suffix
    assert request in suffix and "I added the loop." not in suffix and suffix.endswith("word for word\nNow the docs")
    assert "Scheduled words" not in suffix and "Finished" not in suffix
    assert session.prompt() == ""


def test_the_prefix_is_the_same_bytes_and_has_the_laws_only_if_the_index_is_wrong(project):
    first, _ = halves(PlayedSession(project).compact())
    project.git("switch", "-qc", "other")
    project.write("docs/TODO.md", "- [~] Something\n")
    other = PlayedSession(project, "two")
    other.command("yolo")
    other.prompt("x" * 50_000)
    assert halves(other.compact())[0] == first
    assert "Persona: " in first and "read again" in first and "LAW" not in first

    project.unity("config", "set", "--local", "laws.no-tests", "remind")
    assert "- no-tests:" in halves(other.compact())[0]


def test_sessions_never_get_each_others_state(project):
    project.write("docs/TODO.md", "- [ ] Task of one\n- [ ] Task of two\n")
    project.unity("note", "For everyone")
    sessions = [PlayedSession(project, name) for name in ("one", "two")]
    for session in sessions:
        session.prompt(f"Request of {session.id}")
        session.unity("tasks", "start", f"Task of {session.id}")
        session.unity("note", f"Note of {session.id}")
        session.stop(f"Reply of {session.id}")
        session.send("snapshot", "PreCompact")
    context = sessions[0].start("compact")
    assert all(f"{part} of one" in context for part in ("Request", "Task", "Note"))
    assert "For everyone" in context and "of two" not in context
    assert "Note of two" in project.read(".claude/.session-state.md")


def test_the_least_important_part_gives_way_and_a_file_has_it_all(project):
    session = PlayedSession(project)
    session.prompt("OLD " + "\N{ROCKET}" * 20_000)
    latest = "Do this: " + "step; " * 700
    session.prompt(latest)
    session.unity("note", "The port is 8443")
    context = session.compact()
    assert CONTEXT_CAP - 200 < units(context) <= CONTEXT_CAP
    assert latest in context and "The port is 8443" in context
    whole = Path(context.rpartition(" is in ")[2]).read_text()
    assert "\N{ROCKET}" * 20_000 in whole


def test_any_hook_that_says_too_much_is_trimmed(project):
    project.write(".claude/unity/reminders.json", {"workflow": "start " + "x" * 20_000 + " end"})
    context = PlayedSession(project).command("workflow")
    assert units(context) <= CONTEXT_CAP and "YOLO: off" in context and "x end" in context
    assert "x" * 20_000 in Path(context.rpartition(" is in ")[2]).read_text()


@pytest.mark.parametrize("seed", range(30))
def test_any_sections_fit(tmp_path, seed):
    chance = random.Random(seed)
    sizes = [chance.choice([0, 3, 200, 2000, 30_000]) for _ in range(chance.randrange(1, 16))]
    sections = [
        Section(
            f"Part {rank}",
            "".join(chance.choices("a\xe9\n\N{ROCKET}", k=size)),
            rank=rank,
            floor=chance.choice([150, 1500]),
        )
        for rank, size in enumerate(sizes)
    ]
    bodies = [section.body for section in sections]
    text = fit(Event(str(tmp_path)), sections)
    assert units(text) <= CONTEXT_CAP
    assert all(f"## Part {rank}\n" in text for rank, size in enumerate(sizes) if size)
    if sizes[0] <= 3 or sum(map(units, bodies)) < 9500:
        assert bodies[0] in text
