import random

import pytest

from tests.support.api import call, fail, say
from tests.support.dispatcher import report
from unity_dispatch.run.prompt import PROMISE, promises


def commit(message):
    return call("Bash", command=f"git commit -q --allow-empty -m {message}")


def test_each_round_is_fresh_and_a_follow_up_resumes_the_last(dispatch, api):
    first = dispatch.run("loop", task="Remember kiwi.")
    api.script(say("reply-one"), fail(500), report(summary="The plan is done."), say("reply-three"))
    entry = dispatch.run("loop", "--ralph", "5", task="Work through it.")
    assert (entry["status"], entry["summary"], entry["round"]) == ("succeeded", "The plan is done.", 3)
    assert ["kiwi" in request.text for request in api.requests[1:4]] == [True, False, False]
    assert all("Read IMPLEMENTATION_PLAN.md" in request.text for request in api.requests[1:4])
    assert "reply-one" not in api.requests[2].text
    assert entry["cost"] == pytest.approx(4 * first["cost"], abs=1e-5)
    with open(entry["log"]) as log:
        assert "Round 2 failed: API error" in log.read()
    assert "reply-one" in dispatch("peek", "loop", "--limit", "20").stdout

    assert dispatch.run("loop")["session"] == entry["session"]
    assert "reply-three" in api.requests[-1].text


def test_only_a_promise_on_the_last_line_ends_the_loop(dispatch, api):
    task = f"Tidy up. When finished, say:\n{PROMISE}"
    api.script(
        say(f"I will say {PROMISE}"),
        lambda request: say(request.latest[request.latest.index("Dispatched by") :]),
        say(task),
        say(f"Nothing is left.\n\n{PROMISE}\n"),
    )
    entry = dispatch.run("loop", "--ralph", "9", task=task)
    assert (entry["status"], entry["round"]) == ("succeeded", 4)


def test_no_prose_around_the_promise_counts():
    generator = random.Random(3)
    words = ["done", "`", '"', ">", "not", PROMISE, "ALL_TASKS_COMPLETE", "\n", "\r\n", " "]
    for _ in range(2000):
        before, word = "".join(generator.choices(words, k=5)), generator.choice(words[:7])
        assert promises(f"{before}\n{PROMISE} \r\n", "Task.")
        assert not promises(f"{before}{word} {PROMISE}", "Task.")
        assert not promises(f"{before}\n{PROMISE}\n{word}.", "Task.")
        assert not promises(f"You wrote: {word}{before}\n{PROMISE}", f"{word}{before}\n{PROMISE}")


def test_the_cap_ends_it_as_failed(dispatch, api):
    entry = dispatch.run("loop", "--ralph", "2")
    assert (entry["status"], len(api.requests)) == ("failed", 2)
    assert "limit of 2 rounds" in entry["summary"]


def test_the_budget_covers_the_whole_loop_and_no_earlier_run(dispatch, api):
    per_reply = dispatch.run("loop")["cost"]
    entry = dispatch.run("loop", "--ralph", "9", "--budget-usd", str(2.5 * per_reply))
    assert (entry["status"], entry["round"]) == ("failed", 3)
    assert "budget" in entry["summary"]


def test_the_budget_also_ends_a_round_in_its_middle(dispatch, api):
    api.fallback = call("Bash", command="pwd")
    entry = dispatch.run("loop", "--ralph", "9", "--budget-usd", "0.02")
    assert (entry["status"], entry["round"]) == ("failed", 1)
    assert "budget of $0.02" in entry["summary"]


@pytest.mark.parametrize(("status", "reason"), [(401, "authentication"), (429, "rate limit"), (404, "selected model")])
def test_an_error_that_would_recur_ends_it_at_once(dispatch, api, status, reason):
    api.fallback = fail(status)
    entry = dispatch.run("loop", "--ralph", "9")
    assert (entry["status"], entry["round"]) == ("failed", 1)
    assert reason in entry["summary"]


def test_push_follows_each_round_and_a_failure_is_reported(dispatch, sandbox, repository, api):
    origin = sandbox.folder("origin.git")
    origin.git("init", "-q", "--bare")
    repository.git("remote", "add", "origin", origin)
    repository.git("push", "-q", "-u", "origin", "main")
    pushed = []

    def look_and_commit(request):
        pushed.append(origin.git("log", "-1", "--format=%s", "worktree-loop"))
        return commit("two")

    api.script(commit("one"), say("Next."), look_and_commit, report())
    assert dispatch.run("loop", "--ralph", "3", "--push", "--worktree")["summary"] == "All done."
    assert pushed == ["one"]
    assert [origin.git("log", "-1", "--format=%s", branch) for branch in ("worktree-loop", "main")] == ["two", "Start"]

    repository.git("remote", "set-url", "origin", sandbox.home / "gone.git")
    api.script(report())
    assert "The last push failed" in dispatch.run("loop", "--ralph", "3", "--push")["summary"]
