"""`unity notify`, and the lines that YOLO sends."""

from tests.support.harness import PlayedSession
from tests.support.sandbox import wait_for
from tests.support.workflow import ledger

ADDRESS = ".config/unity-workflow/notify-address"


def test_an_address_is_tried_kept_privately_and_forgotten(repository, inbox, sandbox):
    repository.unity("notify", "--off")
    assert "not an address" in repository.unity("notify", "nonsense", expect=1).stderr
    inbox.status = 500
    said = repository.unity("notify", inbox.url, expect=1).stderr
    assert "not saved" in said and "private-path" not in said
    assert repository.unity_json("notify")["on"] is False
    inbox.status = 200
    assert "private-path" not in repository.unity("notify", "-", stdin=f"\ufeff{inbox.url}\r\n").stdout
    assert len(inbox.lines) == 2 and (sandbox.home / ADDRESS).stat().st_mode & 0o777 == 0o600
    assert repository.unity_json("notify") == {"on": True, "service": "json", "failure": None}


def test_yolo_tells_of_a_stall_and_of_its_end_and_doctor_of_a_failure(project, inbox):
    project.write(".env", "DB_PASSWORD=correct-horse-9\n")
    ledger(project, todo="- [~] Log in with correct-horse-9\n")
    session = PlayedSession(project)
    session.send("yolo-stall", "Notification")
    session.command("yolo")
    session.send("yolo-stall", "Notification")
    assert inbox.wait_for("answer") == "app: YOLO stalled: it waits for your answer. Task: Log in with [secret]"
    session.send("stop-early", "StopFailure", error="billing_error")
    inbox.wait_for("stalled: API error (billing_error)")
    inbox.status = 503
    session.command("sober")
    inbox.wait_for("YOLO ended.")
    assert "503" in wait_for(lambda: project.unity_json("notify")["failure"])
    assert "was not sent" in project.unity("doctor", expect=None).stdout and len(inbox.lines) == 3
