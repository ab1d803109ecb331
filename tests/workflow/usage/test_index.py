"""The index makes a report faster, and never different."""

import json
import random
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from tests.workflow.usage.test_report import cost, request
from unity_core import journal
from unity_core.project import Project
from unity_workflow.usage import history, index, requests
from unity_workflow.usage.report import GROUPINGS, UsageReport


@pytest.fixture
def zone(monkeypatch):
    def choose(name):
        monkeypatch.setenv("TZ", name)
        time.tzset()

    yield choose
    monkeypatch.undo()
    time.tzset()


def reports(project):
    summary = history.UsageHistory(project).summary()
    return [UsageReport({"app": summary}, by).as_json() for by in GROUPINGS]


@pytest.mark.parametrize("seed", range(6))
def test_no_change_to_the_file_the_cache_or_the_time_zone_alters_a_result(tmp_path, monkeypatch, zone, seed):
    monkeypatch.setattr(history, "WORTH_SAVING", 0)
    monkeypatch.setattr(requests, "LOT", 3)
    chance = random.Random(seed)
    project, fresh = Project(str(tmp_path / "cached")), Project(str(tmp_path / "fresh"))
    file, fresh_file = (tmp_path / name / ".claude/.session-usage.jsonl" for name in ("cached", "fresh"))
    cache = file.with_name(".unity-state") / index.SEAL
    for path in (file, fresh_file):
        path.with_name(".unity-state").mkdir(parents=True)
        path.write_text("\n")
    for step in range(60):
        moment, session = f"2026-03-0{chance.randrange(1, 3)}T{chance.randrange(24):02}:00", chance.choice("ab")
        lines = [
            request(str(chance.randrange(40)), step + 1, time=moment, session=session, tasks=chance.sample("XY", 1))
        ]
        lines += [cost(moment, session, step, m=(step + 1, step))] if chance.random() < 0.2 else []
        text = file.read_text()
        match chance.choice(["append"] * 4 + ["record", "edit", "cut", "tear", "damage", "zone"]):
            case "append":
                file.write_text(text + "".join(json.dumps(each) + "\n" for each in lines))
            case "record":
                known = history.UsageHistory(project)
                known.record(lines)
                known.summary()
            case "edit":
                file.write_text(text.replace('"X"', '"Y"', 1))
            case "cut":
                file.write_text(text[: chance.randrange(len(text) // 2, len(text) + 1)])
            case "tear":
                file.write_text(text + json.dumps(lines[0]))
            case "damage" if cache.exists():
                damaged = chance.choice([cache, cache.with_name(index.NAME)])
                data = bytearray(damaged.read_bytes() or b"?")
                data[chance.randrange(len(data))] ^= 1
                damaged.write_bytes(data[: chance.choice([0, len(data) // 2, len(data), len(data)])])
            case "zone":
                zone(chance.choice(["UTC0", "IST-5:30", "PST8"]))
        fresh_file.write_text(file.read_text())
        (fresh_file.with_name(".unity-state") / index.SEAL).unlink(missing_ok=True)
        assert reports(project) == reports(fresh), step


def test_only_the_new_lines_are_parsed(tmp_path, monkeypatch):
    project = Project(str(tmp_path))
    known = history.UsageHistory(project)
    known.record([request(str(number), 1) for number in range(1000)])
    known.summary()
    history.UsageHistory(project).record([request("new", 1)])
    parsed, parse = [], journal.parse_line
    monkeypatch.setattr(journal, "parse_line", lambda text: parsed.append(text) or parse(text))
    assert reports(project)[0]["totals"]["requests"] == 1001
    assert len(parsed) == 1


@pytest.fixture
def indexed(tmp_path):
    project = Project(str(tmp_path / "100% sure? #1"))
    known = history.UsageHistory(project)
    known.record([request(str(number), 1, tasks=["Half of a pair: \ud83d"]) for number in range(1000)])
    known.summary()
    return project


def test_an_index_that_another_program_has_changed_or_locked_changes_no_result(indexed):
    expected = reports(indexed)
    assert expected[0]["totals"]["requests"] == 1000
    with closing(sqlite3.connect(indexed.state_path(index.NAME))) as database:
        database.execute("BEGIN EXCLUSIVE")
        assert reports(indexed) == expected
        assert database.execute("DELETE FROM requests WHERE rowid > 500").rowcount == 500
        database.commit()
    assert history.UsageHistory(indexed).record([request("999", 1)]) == []
    assert reports(indexed) == expected


def test_an_index_that_cannot_be_saved_changes_no_result_and_leaves_nothing(indexed):
    expected, path = reports(indexed), Path(indexed.state_path(index.NAME))
    path.unlink()
    path.mkdir()
    assert reports(indexed) == expected
    assert not list(path.parent.glob("*.unity-tmp"))


def test_reports_at_once_agree(indexed, monkeypatch):
    monkeypatch.setattr(history, "WORTH_SAVING", 0)
    expected = reports(indexed)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(reports, [indexed] * 12)) == [expected] * 12
