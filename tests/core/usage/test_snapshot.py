"""The cache makes a report faster, and never different."""

import json
import random
import time

import pytest

from tests.core.usage.test_report import cost, request
from unity_core import journal
from unity_core.project import Project
from unity_core.usage import history
from unity_core.usage.report import GROUPINGS, Report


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
    return [Report({"app": summary}, by).as_json() for by in GROUPINGS]


@pytest.mark.parametrize("seed", range(6))
def test_no_change_to_the_file_the_cache_or_the_time_zone_alters_a_result(tmp_path, monkeypatch, zone, seed):
    monkeypatch.setattr(history, "WORTH_SAVING", 0)
    monkeypatch.setattr(history, "LOT", 3)
    chance = random.Random(seed)
    project, fresh = Project(str(tmp_path / "cached")), Project(str(tmp_path / "fresh"))
    file, fresh_file = (tmp_path / name / ".claude/.session-usage.jsonl" for name in ("cached", "fresh"))
    cache = file.with_name(".unity-state") / "usage.cache"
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
                damaged = chance.choice(sorted(cache.parent.glob("usage.cache*")))
                data = bytearray(damaged.read_bytes() or b"?")
                data[chance.randrange(len(data))] ^= 1
                damaged.write_bytes(data[: chance.choice([0, len(data) // 2, len(data)])])
            case "zone":
                zone(chance.choice(["UTC0", "IST-5:30", "PST8"]))
        fresh_file.write_text(file.read_text())
        (fresh_file.with_name(".unity-state") / "usage.cache").unlink(missing_ok=True)
        assert reports(project) == reports(fresh), step


def test_only_the_new_lines_are_parsed(tmp_path, monkeypatch):
    project = Project(str(tmp_path))
    known = history.UsageHistory(project)
    known.record([request(str(number), 1) for number in range(1000)])
    known.summary()
    history.UsageHistory(project).record([request("new", 1)])
    parsed, parse = [], journal.parse_line
    monkeypatch.setattr(journal, "parse_line", lambda text, loads: parsed.append(text) or parse(text, loads))
    assert reports(project)[0]["totals"]["requests"] == 1001
    assert len(parsed) == 1
