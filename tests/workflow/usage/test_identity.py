"""Which lines are one request: behind gateways, in old clients' files, and in usage files that others wrote."""

import json
import random
import shutil
import uuid

import pytest

from tests.support import api as scripted
from tests.support.harness import COUNTS, PlayedSession, line, recorded, reply_row, rows, transcripts_folder
from unity_core.project import Project
from unity_workflow.usage import discovery
from unity_workflow.usage.history import UsageHistory
from unity_workflow.usage.report import UsageReport

USAGE_FILE = ".claude/.session-usage.jsonl"
USER = {"type": "user", "message": {"role": "user", "content": "go on"}}


@pytest.fixture(autouse=True)
def home(sandbox, monkeypatch):
    monkeypatch.setenv("HOME", str(sandbox.home))


def counted(project, by="session"):
    """(requests, output tokens) by row."""
    history = UsageHistory(Project(str(project)))
    assert discovery.catch_up(history) == []
    return {key: (row.requests, row.counts[3]) for key, row in UsageReport({"app": history.summary()}, by).rows.items()}


def relayed(counts, key="relay", **fields):
    return reply_row(counts, key=key, uuid=str(uuid.uuid4()), **fields)


def as_released(row, session, **fields):
    """The line that release 0.1.0 wrote for a reply."""
    message = row["message"]
    head = {"type": "request", "id": message["id"], "model": message["model"], "source": "main"}
    return line(head | {"time": row["timestamp"], "session": session, "tasks": [], **message["usage"], **fields})


def test_the_real_client_behind_a_gateway_that_reuses_one_id(project, client, api, monkeypatch):
    events = scripted._events

    def relay(answer, model):
        first, *rest = events(answer, model)
        return [first | {"message": first["message"] | {"id": "relay"}}, *rest]

    monkeypatch.setattr(scripted, "_events", relay)
    blocks = [{"type": "text", "text": "Two"}, *(scripted.call("Bash", command=f"echo {n}").blocks[0] for n in "12")]
    api.script(scripted.Answer(blocks), scripted.call("Bash", command="echo 3"))
    parent = client.ask(project, "go")["session_id"]
    fork = client.ask(project, "again", "--fork-session", resume=parent)["session_id"]
    assert rows(project, "session", "requests") == {parent: 3, fork: 1}


@pytest.mark.parametrize("ids", ["none", "own request id", "one request id", "client's reference"])
@pytest.mark.parametrize("seed", range(4))
def test_requests_that_share_an_id_count_apart_and_their_copies_do_not(repository, ids, seed):
    chance, expected, history = random.Random(seed), {}, []
    for name in ("parent", "fork", "other"):
        session, outputs = PlayedSession(repository, name), []
        if name == "fork":
            session.log(*(row | {"requestSessionId": "parent"} if seed % 2 else row for row in history))
        for _ in range(chance.randrange(2, 6)):
            counts = (chance.randrange(1, 10**6), 0, 0, chance.randrange(1, 500))
            stop = chance.choice(["tool_use", "end_turn", None])
            fields = {
                "none": {},
                "own request id": {"requestId": str(uuid.uuid4())},
                "one request id": {"requestId": "relay"},
                "client's reference": {"requestRef": str(uuid.uuid4())},
            }[ids]
            turn = [USER, relayed((*counts[:3], counts[3] if stop else 1), stop=stop, **fields)]
            turn += [USER] if stop == "tool_use" else []  # A tool's result, between two blocks.
            turn += [relayed(counts, stop=stop, **fields)]
            session.log(*turn)
            history += turn
            outputs.append(counts[3])
            counted(repository)
        expected[name] = (len(outputs), sum(outputs))
    assert counted(repository) == expected
    shutil.rmtree(repository / ".claude/.unity-state")
    assert counted(repository) == expected


def test_identical_replies_from_a_gateway_count_apart(repository):
    for name in ("s1", "s2"):
        PlayedSession(repository, name).log(*(row for _ in "ab" for row in (USER, relayed((100, 0, 0, 10)))))
    assert counted(repository) == {"s1": (2, 20), "s2": (2, 20)}


def test_a_side_question_that_replays_a_reply_adds_nothing(repository):
    session, key = PlayedSession(repository), "msg_01" + "x" * 22
    session.log(relayed((1, 2, 3, 4), key, requestId="first"))
    aside = session.transcript.with_suffix("") / "subagents/agent-aside.jsonl"
    aside.parent.mkdir(parents=True)
    aside.write_text(line(relayed((1, 2, 3, 4), key, requestId="second")))
    assert counted(repository) == {"one": (1, 4)}


@pytest.mark.parametrize("case", ["both files", "no main file", "recorded by 0.1.0"])
def test_an_old_clients_agent_file_goes_to_its_session(repository, case):
    agent = relayed((40, 0, 0, 4), "m2", requestId="r2", sessionId="s1", isSidechain=True)
    PlayedSession(repository, "agent-ab12").log(agent)
    if case != "no main file":
        PlayedSession(repository, "s1").log(relayed((100, 0, 0, 10), "m1", sessionId="s1"))
    if case == "recorded by 0.1.0":
        repository.write(USAGE_FILE, as_released(agent, "agent-ab12"))
        state = {"transcript": str(transcripts_folder(repository) / "agent-ab12.jsonl"), "requests": 1}
        repository.write(".claude/.unity-state/sessions/agent-ab12/usage.json", state)
    expected = {"s1": (1, 4) if case == "no main file" else (2, 14)}
    assert counted(repository) == counted(repository) == expected


def test_a_session_with_a_file_in_two_folders_counts_both(project):
    shared = relayed((1, 0, 0, 1))
    PlayedSession(project).log(shared, USER, relayed((2, 0, 0, 10)))
    PlayedSession(project, folder=project.sandbox.folder("work/app/src")).log(shared, USER, relayed((3, 0, 0, 100)))
    assert counted(project) == counted(project) == {"one": (3, 111)}


@pytest.mark.parametrize("key", [None, "relay"])
def test_what_a_release_recorded_is_not_counted_again_and_keeps_its_task(repository, key):
    replies = [relayed((n * 100, 0, 0, n * 10), key, timestamp=f"2026-09-01T10:0{n}:00.000Z") for n in (1, 2, 3)]
    session = PlayedSession(repository)
    session.log(*(row for reply in replies for row in (USER, reply)))
    released = "".join(as_released(reply, "one", tasks=["Ship"]) for reply in replies)
    repository.write(USAGE_FILE, released)
    place = {"/one.jsonl": {"offset": session.transcript.stat().st_size}}
    state = {"transcript": str(session.transcript), "places": place, "in_step": True, "requests": 1}
    repository.write(".claude/.unity-state/sessions/one/usage.json", state)

    assert counted(repository) == {"one": (3, 60)}
    assert counted(repository, "task")["Ship"] == ((1, 10) if key else (3, 60))
    settled = repository.read(USAGE_FILE)
    shutil.rmtree(repository / ".claude/.unity-state")
    assert counted(repository) == {"one": (3, 60)}
    assert repository.read(USAGE_FILE) == settled and settled.startswith(released)


def test_the_original_templates_log_is_read_in_place(project):
    def turn(key, output, **fields):
        counts = dict(zip(COUNTS, (10, 1000, 5000, output), strict=True))
        tasks = {"active_major": "Looks", "active_minor": "Add a dark theme", "active_decomposed": None}
        head = {"ts": "2026-04-01T08:00:05Z", "session_id": "old-1", "message_id": key, "model": "m", "branch": "main"}
        return json.dumps(head | counts | tasks | fields) + "\r\n"

    unknown = turn(None, 0, **dict.fromkeys(COUNTS), note="no usage found")
    log = "\ufeff" + turn("m1", 200) + turn("m1", 200) + unknown + turn(None, 30, active_decomposed="Pick colours")
    project.write(USAGE_FILE, log)
    assert rows(project, "task") == {"Add a dark theme": 200, "Pick colours": 30}
    # That template logged only a turn's last request. The transcript has the others.
    session = PlayedSession(project, "old-1")
    session.log(relayed((1, 0, 0, 5), "m0"), relayed((10, 1000, 5000, 200), "m1", timestamp="2026-04-01T08:00:04.000Z"))
    assert rows(project, "task") == {"Add a dark theme": 200, "Pick colours": 30, "(no task)": 5}
    assert project.read(USAGE_FILE).startswith(log)


def test_a_turn_with_a_gateway_is_recorded_by_the_hooks(project):
    session = PlayedSession(project)
    session.start()
    for output in (10, 20):
        session.log(USER)
        session.turn((5, 0, 0, output), key="relay", uuid=str(uuid.uuid4()))
    assert [entry["output_tokens"] for entry in recorded(project)] == [10, 20]
    assert rows(project, "session") == {"one": 30}
