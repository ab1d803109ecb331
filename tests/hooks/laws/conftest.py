import pytest

from unity_hooks.event import Event, Reply
from unity_hooks.laws import edit, shell


@pytest.fixture
def judged(project, monkeypatch):
    """Runs the LAWs' step in this process, for tables of cases. Commands are only judged, never run."""
    monkeypatch.setenv("HOME", str(project.sandbox.home))

    def judged(command=None, tool="Bash", **tool_input):
        data = {"cwd": str(project), "session_id": "session-1", "tool_name": tool}
        event, reply = Event(data | {"tool_input": {"command": command} if command else tool_input}), Reply()
        (shell if command else edit).run(event, reply)
        assert not command or not event.trace.problem
        return reply

    return judged
