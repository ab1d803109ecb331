"""Every request counts once, whenever and however often its lines are read."""

import json
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.harness import COUNTS, PlayedSession, line, recorded, reply_row, rows, totals_of, transcripts_folder
from unity_core import journal
from unity_core.project import Project
from unity_core.session import Session
from unity_workflow.usage import discovery, recorder
from unity_workflow.usage.history import UsageHistory
from unity_workflow.usage.report import UsageReport

CAPTURED = Path(__file__).parent / "data/transcripts"
CASES = sorted(path.name for path in CAPTURED.iterdir() if path.is_dir())
USAGE_FILE = ".claude/.session-usage.jsonl"


def lay_out(case, project):
    shutil.copytree(CAPTURED / case / "projects/-home-dev-project", transcripts_folder(project))
    return json.loads((CAPTURED / case / "expected.json").read_text())


def catch_up(folder, transcript):
    with recorder.Recorder(Session(Project(str(folder)), transcript.stem)) as session_recorder:
        session_recorder.catch_up(str(transcript))
    return totals(UsageHistory(Project(str(folder))))


def totals(history):
    return UsageReport({"app": history.summary()}).whole.counts_as_json()


def served(expected):
    return {name: expected[name] for name in ("requests", *COUNTS)}


@pytest.mark.parametrize("case", CASES)
def test_transcripts_from_before_the_install_match_what_was_served(project, case):
    expected = lay_out(case, project)
    report = project.unity_json("usage", "--by", "session")
    assert report["totals"] == served(expected["totals"])
    assert report["cache_hit_ratio"] == pytest.approx(expected["cache_hit_ratio"], abs=1e-6)
    assert {row["key"]: served(row) for row in report["rows"]} == {
        session: served(counts) for session, counts in expected["by_session"].items()
    }
    assert len(recorded(project)) == expected["totals"]["requests"]
    if case != "fork":
        assert [report["cost_usd"]] == [
            pytest.approx(cost["totalCostUSD"]) for cost in expected["last_cost_state"].values()
        ]


@pytest.mark.parametrize("fork_first", [False, True])
def test_hooks_credit_a_forks_copies_to_the_parent_in_either_order(project, fork_first):
    expected = lay_out("fork", project)
    for session_id in sorted(expected["by_session"], reverse=not fork_first):
        PlayedSession(project, session_id).stop()
    assert totals_of(recorded(project)) == served(expected["totals"])
    shutil.rmtree(transcripts_folder(project))
    assert rows(project, "session") == {key: counts["output_tokens"] for key, counts in expected["by_session"].items()}
    # The fork's own total holds the 0.022592 that its parent had spent by then.
    assert sorted(rows(project, "session", "cost_usd").values()) == pytest.approx([0.036344 - 0.022592, 0.037248])


@pytest.mark.parametrize("case", CASES)
def test_transcripts_that_arrive_in_random_pieces_give_the_same_totals(tmp_path, case, monkeypatch):
    monkeypatch.setattr(recorder, "BATCH", 2)
    source = CAPTURED / case / "projects/-home-dev-project"
    for seed in range(5):
        chance, folder = random.Random(seed), tmp_path / str(seed)
        waiting = {path.relative_to(source): path.read_bytes() for path in sorted(source.rglob("*.jsonl*"))}
        while waiting:
            name, size = chance.choice(list(waiting)), chance.randrange(1, 4000)
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("ab") as file:
                file.write(waiting[name][:size])
            waiting[name] = waiting[name][size:]
            if not waiting[name]:
                del waiting[name]
            counted = catch_up(folder, folder / f"{Path(name.parts[0]).stem}.jsonl")
        assert counted == served(json.loads((CAPTURED / case / "expected.json").read_text())["totals"]), seed


def test_the_largest_value_of_each_field_wins_in_any_order(tmp_path):
    copies = [(0, 0, 0, 0), (5, 50, 500, 1), (5, 50, 500, 80)]
    for seed in range(10):
        lines = [line(reply_row(counts, key=key)) for key in "abc" for counts in copies]
        random.Random(seed).shuffle(lines)
        transcript = tmp_path / f"{seed}.jsonl"
        transcript.write_text("".join(lines))
        assert list(catch_up(tmp_path / f"project-{seed}", transcript).values()) == [3, 15, 150, 1500, 240]


def test_what_is_not_recognised_is_skipped(tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "MAX_LINE_BYTES", 5000)
    junk = [
        '["usage"]\n',
        '{"usage": \n',
        "\0\0\0\n",
        "[" * 4000 + '"usage"\n',
        line({"type": "assistant", "message": "usage"}),
        line({"type": "assistant", "message": {"id": "x", "usage": {"input_tokens": "9", "output_tokens": -1}}}),
        line({"type": "user", "toolUseResult": {"usage": {"output_tokens": 999}}}),
        line({"type": "cost-state", "totalCostUSD": None, "modelUsage": []}),
        line({"type": "user", "usage": "x" * 20_000}),
    ]
    transcript = tmp_path / "one.jsonl"
    good = line(reply_row()).replace("\n", "\r\n")
    transcript.write_bytes(("\ufeff" + good + "".join(junk) + json.dumps(reply_row()) + "\n").encode())
    assert list(catch_up(tmp_path, transcript).values()) == [2, 20, 200, 1780, 14]


@pytest.mark.parametrize("text", [rb"cut \ud83d here", b"not \xff UTF-8", b'\\"},{\\"type\\":'])
def test_no_text_in_a_reply_keeps_it_from_counting(tmp_path, text):
    transcript = tmp_path / "one.jsonl"
    written = "".join(line(reply_row(gitBranch="fix/TEXT")) for _ in range(3))
    transcript.write_bytes(written.encode().replace(b"TEXT", text))
    assert catch_up(tmp_path, transcript)["requests"] == 3
    branch = json.loads(f'"fix/{text.decode(errors="replace")}"')
    stored = (tmp_path / USAGE_FILE).read_text().splitlines()
    assert [json.loads(each)["branch"] for each in stored] == [branch] * 3


def test_the_clients_total_is_found_without_reading_again_what_is_recorded(project, monkeypatch):
    monkeypatch.setenv("HOME", str(project.sandbox.home))
    played, session = PlayedSession(project), Session(Project(str(project)), "one")
    parsed, parse = [], journal.parse_line
    for dollars in (1.5, 2.5):
        played.log({"type": "cost-state", "totalCostUSD": dollars, "startTime": 1}, reply_row())
        assert recorder.logged_cost(session) == dollars
        catch_up(project, played.transcript)
    monkeypatch.setattr(journal, "parse_line", lambda text: parsed.append(text) or parse(text))
    assert (recorder.logged_cost(session), parsed) == (2.5, [])


def test_nested_agents_and_advisors_count(project):
    session = PlayedSession(project)
    advised = reply_row()
    advised["message"]["usage"]["iterations"] = [
        {"type": "message", "output_tokens": 7},
        {"type": "advisor_message", "model": "model-b", "input_tokens": 3, "output_tokens": 30},
    ]
    session.log(advised)
    nested = session.transcript.with_suffix("") / "subagents/workflows/run-1/agent-a.jsonl"
    nested.parent.mkdir(parents=True)
    nested.write_text(line(reply_row((1, 1, 1, 500), model="model-c")))
    assert rows(project, "model") == {"model-a": 7, "model-b": 30, "model-c": 500}


@pytest.mark.parametrize("kept", [0, 1])
def test_a_rewritten_transcript_is_read_again_without_double_counting(tmp_path, kept):
    transcript = tmp_path / "one.jsonl"
    old = [line(reply_row()) for _ in range(3)]
    transcript.write_text("".join(old))
    catch_up(tmp_path, transcript)
    transcript.write_text(old[0] * kept + "".join(line(reply_row()) for _ in range(2 + 2 * kept)))
    assert catch_up(tmp_path, transcript)["requests"] == len(recorded(tmp_path)) == 5 + 2 * kept


@pytest.mark.parametrize("damage", ["deleted", "torn", "state lost"])
def test_damage_is_repaired_from_the_transcripts(project, damage):
    session = PlayedSession(project)
    session.log(reply_row(), reply_row())
    session.stop()
    if damage == "deleted":
        (project / USAGE_FILE).unlink()
    elif damage == "torn":
        project.write(USAGE_FILE, project.read(USAGE_FILE)[:-30])
    else:
        shutil.rmtree(project / ".claude/.unity-state")
    session.log(reply_row())
    session.stop()
    assert project.unity_json("usage")["totals"]["requests"] == 3
    assert project.read(USAGE_FILE).count("}\n") == 3


def test_sessions_that_record_at_once_leave_whole_lines_and_no_repeats(project):
    sessions = [PlayedSession(project, f"session-{number}") for number in range(4)]
    for session in sessions:
        session.log(*(reply_row() for _ in range(500)))
    with ThreadPoolExecutor(9) as pool:
        jobs = [pool.submit(session.stop) for session in sessions * 2] + [pool.submit(project.unity, "usage")]
    assert [job.exception() for job in jobs] == [None] * 9
    entries = recorded(project)
    assert len(entries) == len({entry["id"] for entry in entries}) == 2000


def test_a_report_that_overlaps_a_turn_repeats_no_line(project):
    known = UsageHistory(Project(str(project)))
    PlayedSession(project).turn()
    assert discovery.catch_up(known) == []
    assert totals(known)["requests"] == len(recorded(project)) == 1


def test_the_stored_format_keeps_opening(project):
    project.write(
        USAGE_FILE,
        '\ufeff{"type":"request","id":"a","model":"m","source":"main","time":"2026-01-31T12:00:00.000Z","session":"s",'
        '"branch":"main","tasks":["Ship"],"input_tokens":1,"cache_creation_input_tokens":2,'
        '"cache_read_input_tokens":3,"output_tokens":4,"added_later":true}\r\n\r\n'
        '{"type":"added-later"}\n{"type":"request","id":"damaged"}\n'
        '{"type":"cost","time":"2026-01-31T12:00:01.000Z","started":1,"usd":0.5,"models":{"m":{"usd":0.5,'
        '"input_tokens":1,"cache_creation_input_tokens":2,"cache_read_input_tokens":3,"output_tokens":4}},'
        '"unknown_price":false,"session":"s"}',
    )
    report = project.unity_json("usage", "--by", "task")
    assert list(report["totals"].values()) == [1, 1, 2, 3, 4]
    assert [(row["key"], row["cost_usd"], row["cache_hit_ratio"]) for row in report["rows"]] == [("Ship", 0.5, 0.5)]


def test_a_look_counts_a_turn_in_progress_and_leaves_its_recording_to_the_hooks(project, monkeypatch):
    monkeypatch.setenv("HOME", str(project.sandbox.home))
    project.write("docs/TODO.md", "- [ ] Paint\n")
    session = PlayedSession(project)
    session.start()
    session.prompt()
    session.log(planning := reply_row(stop="tool_use"))
    PlayedSession(project, "crashed").log(reply_row())
    for _ in range(2):
        history = UsageHistory(Project(str(project)))
        assert discovery.look(history, record=True) == []
        assert totals(history)["requests"] == 2 and [entry["session"] for entry in recorded(project)] == ["crashed"]
    session.unity("tasks", "start", "Paint")
    session.log(reply_row())
    session.stop()
    assert rows(project, "task", "requests") == {"Paint": 2, "(no task)": 1}
    history = UsageHistory(Project(str(project)))
    for since, expected in ((planning["timestamp"], 2), (planning["timestamp"] + "later", 1)):
        assert UsageReport({"": history.summary_of("one", since)}, "task").rows["Paint"].requests == expected
