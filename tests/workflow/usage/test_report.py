"""Who is charged for each request and each dollar."""

import contextlib
import random
import shutil
from datetime import date

import click
import pytest
from ptyprocess import PtyProcess

from tests.support.harness import COUNTS, PlayedSession, reply_row, rows
from tests.support.sandbox import BIN
from unity_core.project import Project
from unity_workflow import usage
from unity_workflow.usage.history import UsageHistory
from unity_workflow.usage.report import GROUPINGS, UsageReport


def request(key, output, *, time="2026-03-01T12:00", session="s", model="m", branch="main", tasks=()):
    origin = {"session": session, "model": model, "branch": branch, "tasks": list(tasks)}
    return {"type": "request", "id": key, "time": time, **origin, **dict.fromkeys(COUNTS, 0), "output_tokens": output}


def cost(time, session="s", started=1, **models):
    """Each model is given as (dollars, output tokens)."""
    used = {name: dict.fromkeys(COUNTS, 0) | {"usd": usd, "output_tokens": out} for name, (usd, out) in models.items()}
    total = sum(usd for usd, _ in models.values())
    return {"type": "cost", "time": time, "session": session, "started": started, "usd": total, "models": used}


@pytest.fixture
def report(tmp_path):
    def report(entries, by, since=None):
        history = UsageHistory(Project(str(tmp_path)))
        history.record(entries)
        return UsageReport({"app": history.summary()}, by, since).as_json()

    return report


def dollars(result):
    return {row["key"]: (row["cost_usd"], row["cost_estimated"]) for row in result["rows"]}


def test_a_run_in_one_row_is_exact_and_one_across_rows_is_marked(report):
    entries = [
        request("a", 10, time="2026-03-01T12:00", tasks=["A"]),
        cost("2026-03-01T12:01", m=(1, 10)),
        request("b", 10, time="2026-03-01T12:02", tasks=["B"]),
        request("c", 30, time="2026-03-01T12:03", tasks=["C"]),
        cost("2026-03-01T12:04", m=(5, 50)),
        request("d", 10, time="2026-03-01T12:05", tasks=["D"]),
    ]
    result = report(entries, "task")
    assert dollars(result) == {"A": (1, False), "B": (1, True), "C": (3, True), "D": (None, False)}
    assert (result["cost_usd"], result["cost_estimated"], result["unpriced_requests"]) == (5, False, 1)


def test_a_model_with_no_line_keeps_its_dollars(report):
    entries = [request("a", 10), cost("2026-03-01T13", **{"m[1m]": (2, 10), "titles": (0.5, 3)})]
    assert dollars(report(entries, "model")) == {"m": (2, False), "titles": (0.5, False)}
    assert dollars(report(entries, "branch")) == {"main": (2.5, False)}


def test_a_fork_that_made_no_request_costs_nothing(report):
    entries = [request("a", 10), cost("2026-03-01T13", m=(2, 10)), cost("2026-03-01T14", "fork", m=(2, 10))]
    assert dollars(report(entries, "session")) == {"s": (2, False)}


def test_a_fork_that_outlives_its_parents_records_keeps_the_whole_total(report):
    entries = [request("a", 10), request("b", 5, session="fork"), cost("2026-03-01T14", "fork", m=(3, 15))]
    assert report(entries, "session")["cost_usd"] == 3


def test_since_leaves_out_earlier_tokens_and_their_dollars(report):
    entries = [request("a", 10), request("b", 30, time="2026-03-05T12:00"), cost("2026-03-06", m=(4, 40))]
    result = report(entries, "session", date(2026, 3, 4))
    assert (result["totals"]["output_tokens"], result["cost_usd"], result["cost_estimated"]) == (30, 3, True)


@pytest.mark.parametrize("seed", range(10))
def test_rows_add_up_to_what_was_spent_through_resumes_and_forks(report, seed):
    chance = random.Random(seed)
    running, entries, spent, served = {"s0": (0, 0)}, [], 0, 0
    for step in range(30):
        session = chance.choice(list(running))
        if chance.random() < 0.3:
            running[f"s{step + 1}"] = running[session]
            session = f"s{step + 1}"
        output, usd, time = chance.randrange(1, 10**6), chance.uniform(0.1, 5), f"2026-03-{step + 1:02}T12:00"
        tasks = chance.sample("ABCD", chance.randrange(4))
        running[session] = (running[session][0] + usd, running[session][1] + output)
        entries += [
            request(step, output, time=time, session=session, tasks=tasks),
            cost(time, session, m=running[session]),
        ]
        spent, served = spent + usd, served + output
    for by in GROUPINGS:
        result = report(entries, by)
        assert sum(row["output_tokens"] for row in result["rows"]) == result["totals"]["output_tokens"] == served
        assert sum(row["requests"] for row in result["rows"]) == 30
        assert sum(row["cost_usd"] for row in result["rows"]) == pytest.approx(spent)


@pytest.mark.parametrize(
    ("read", "shown"),
    [
        (0, "cold 0%"),
        (199, "cold 19%"),
        (200, "partial 20%"),
        (499, "partial 49%"),
        (500, "warm 50%"),
        (996, "warm 100%"),
    ],
)
def test_bands(read, shown):
    ratio = usage.hit_ratio([1000 - read, 0, read, 5000])
    assert f"{usage.warmth(ratio)} {usage.percent(ratio)}" == shown


def test_days_are_local(project):
    PlayedSession(project).log(reply_row(timestamp="2026-03-01T18:45:00.000Z"))
    assert rows(project, "day", env={"TZ": "UTC0"}) == {"2026-03-01": 7}
    assert rows(project, "day", "requests", "--since", "2026-03-02", env={"TZ": "IST-5:30"}) == {"2026-03-02": 1}


def test_only_this_projects_transcripts_are_picked_up(project, sandbox):
    project.git("worktree", "add", "-q", str(sandbox.home / "elsewhere"))
    ours = ["work/app", "work/app/src", "work/app/.claude/worktrees/gone", "elsewhere"]
    for number, name in enumerate([*ours, "work/app-src", "work/application", "work.app"]):
        PlayedSession(project, f"session-{number}", sandbox.folder(name)).log(reply_row())
    assert set(rows(project, "session")) == {f"session-{number}" for number in range(len(ours))}


def test_the_table_shows_text_as_it_is(project):
    assert "No usage yet" in project.unity("usage").stdout
    project.write("docs/TODO.md", "- [~] Parse [bold]x[/red] \x1b[2J\n")
    PlayedSession(project).turn((10, 100, 1_234_567, 7))
    table = project.unity("usage", "--by", "Task").stdout
    assert "Parse [bold]x[/red]" in table and "\x1b" not in table
    assert "1,234,567" in table and "\N{FULL BLOCK}" in table and "Total" in table
    assert "%Y-%m-%d" in project.unity("usage", "--since", "01/02/2026", expect=2).stderr


def test_all_sums_the_projects_from_anywhere_and_a_copied_project_once(sandbox):
    anywhere = sandbox.folder("elsewhere")
    assert "No project on this machine" in anywhere.unity("usage", "--all").stdout
    app, site = sandbox.repository("work/app"), sandbox.repository("work/site")
    for project, output in ((app, 7), (site, 30)):
        project.unity("install")
        PlayedSession(project, project.path.name).log(reply_row((1, 1, 1, output)))
    assert rows(anywhere, "project", "output_tokens", "--all") == {str(site): 30, str(app): 7}
    assert rows(app, "project") == {str(app): 7}
    copy = sandbox.folder("work/copy")
    shutil.copytree(app, copy, dirs_exist_ok=True)
    assert rows(copy, "model", "output_tokens", "--all") == {"model-a": 37}


def test_a_long_first_read_shows_its_progress_on_a_terminal(project):
    PlayedSession(project).log(reply_row(), {"type": "user", "content": "x" * 6_000_000})
    terminal = PtyProcess.spawn([BIN / "unity", "usage"], cwd=project, env=project.sandbox.env, dimensions=(24, 80))
    shown = b""
    with contextlib.suppress(EOFError):
        while True:
            shown += terminal.read()
    assert terminal.wait() == 0 and b"Reading transcripts" in shown and b"100%" in shown
    assert max(len(line) for line in click.unstyle(shown.decode()).splitlines() if "89%" in line) <= 80
