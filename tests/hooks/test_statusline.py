import json
import re
import time
from pathlib import Path

import pytest

from tests.support.harness import PlayedSession, failures


def shown(project, name="statusLine", **changes):
    text = (Path(__file__).parent / f"data/{name}.json").read_text().replace("/home/dev/project", str(project))
    line = project.hook("statusline", json.loads(text) | {"session_id": "one"} | changes, {"NO_COLOR": "1"}).stdout
    assert not failures(project)
    return line


def test_everything_is_shown(project):
    project.write("docs/TODO.md", "- [~] Add a retry\n")
    PlayedSession(project).command("yolo")
    cost = {"total_cost_usd": 1.234, "total_duration_ms": 3_900_000, "total_api_duration_ms": 125_000}
    assert shown(project, cost=cost, context_window={"used_percentage": 41.6}) == (
        "app | main | Opus 5.6 | ctx 42% | cache 89% | $1.23 | up 1h05m | wait 2m05s | YOLO | Add a retry"
    )
    assert "YOLO" not in shown(project, session_id="two")


def test_before_the_first_reply(project):
    assert shown(project, "statusLine-first") == "app | main | Opus 5.6 | $0.00 | up 0s | wait 0s"


@pytest.mark.parametrize("junk", [None, "text", [1], {"total_cost_usd": "1", "hit_ratio": float("nan")}])
def test_fields_of_another_shape_are_left_out(project, junk):
    assert shown(project, **dict.fromkeys(["model", "cost", "context_window", "prompt_cache"], junk)) == "app | main"


def test_a_task_cannot_drive_the_terminal(project):
    project.write("docs/TODO.md", f"- [~] Clear \x1b[2J {'x' * 100}\n")
    assert shown(project).endswith(f"| Clear  [2J {'x' * 48}\N{HORIZONTAL ELLIPSIS}")


def test_the_plans_limits_are_shown_when_the_payload_has_them(project):
    soon = time.time() + 2 * 3600 + 50 * 60
    limits = {"five_hour": {"used_percentage": 91.2, "resets_at": soon}, "seven_day": {"used_percentage": 40}}
    assert re.search(r"\| 5h 91% for 2h\d\dm \| 7d 40% \|", shown(project, rate_limits=limits))


def test_a_stall_is_never_shown_as_yolo(project):
    session = PlayedSession(project)
    session.command("yolo")
    session.send("stop-early", "StopFailure", error="billing_error")
    assert shown(project).endswith("| STALLED: API error (billing_error)")
    assert "YOLO" not in shown(project)
