import time

from tests.support.api import call, say
from tests.support.sandbox import wait_for
from tests.support.workflow import configure, ledger


def tasks(*commands):
    return call("Bash", command=" && ".join(f"unity tasks {command}" for command in commands))


def wakes(api):
    return [request.latest for request in api.requests if "YOLO continuation" in request.latest]


def test_a_run_walks_all_three_tiers_pauses_at_the_milestone_and_ends(project, client, api):
    ledger(project, "- [ ] Ship login\n- [ ] Ship search\n", "- [ ] Build the form\n  - parent: Ship login\n")
    configure(project, {"yolo": {"pause_seconds": 0}})
    turns = [
        tasks("add 'Write the markup' --parent form"),
        tasks("start markup", "done markup", "archive"),
        tasks("done form", "archive"),
        tasks("done login", "archive"),
    ]
    api.script(say("On it."), *[answer for turn in turns for answer in (turn, say("Reported."))])
    terminal = client.open(project)
    terminal.type("/yolo")
    terminal.wait_for("YOLO is paused")
    assert "act, verify, report, continue" in api.requests[0].latest
    expected = [
        ("(minor", "Build the form", "If it takes several"),
        ("(decomposed", "Write the markup", "test plan"),
        ("(minor", "Build the form", "All its parts are done"),
        ("(major", "Ship login", "All its parts are done"),
    ]
    for wake, words in zip(wakes(api), expected, strict=True):
        assert all(each in wake for each in words), wake
    assert (project / ".claude/.yolo-mode").exists()

    api.script(say("Going on."), tasks("done search", "archive"), say("Reported."), say("The final report."))
    terminal.type("Looks good")
    terminal.wait_for("The final report.")
    assert "Ship search" in wakes(api)[-1]
    assert "roadmap is exhausted" in api.requests[-1].latest
    assert len(api.requests) == 13
    assert project.read("docs/FINALIZED.md").count("- [x]") == 4
    assert not (project / ".claude/.yolo-mode").exists()


def test_typing_during_the_pause_cancels_the_wake_up(project, client, api):
    pause = 6
    ledger(project, todo="- [ ] Build the form\n")
    configure(project, {"yolo": {"pause_seconds": pause}})
    terminal = client.open(project)
    terminal.type("/yolo")
    terminal.wait_for(f"YOLO goes on in {pause} s")
    due = time.monotonic() + pause
    configure(project, {"yolo": {"pause_seconds": 600}})  # The turn that follows gets a pause of its own.
    terminal.type("What time is it?")
    terminal.wait_for("YOLO goes on in 600 s")
    time.sleep(max(0, due + 1.5 - time.monotonic()))
    assert (len(api.requests), wakes(api)) == (2, [])

    terminal.tmux("set-buffer", "stop the service\nwait for it\nstart it\ncheck it\ndone")
    terminal.tmux("paste-buffer", "-p")
    terminal.type(" is the runbook")
    wait_for(lambda: len(api.requests) == 3)
    assert (project / ".claude/.yolo-mode").exists()
    wait_for(lambda: terminal.screen().count("YOLO goes on in 600 s") == 2, describe=terminal.screen)
    terminal.type("Now please wait")
    terminal.wait_for("YOLO is off")
    assert not (project / ".claude/.yolo-mode").exists()


def test_a_headless_run_halts_without_progress_and_the_model_cannot_restart_it(project, client, api):
    ledger(project, todo="- [ ] Build the form\n")
    configure(project, {"yolo": {"pause_seconds": 0}})
    session = client.ask(project, "/yolo")["session_id"]
    assert (len(api.requests), len(wakes(api))) == (3, 2)

    api.script(call("Skill", skill="yolo"))
    client.ask(project, "Carry on", resume=session)
    assert api.requests[-1].tool_results[-1][1]
    assert not (project / ".claude/.yolo-mode").exists()


def test_closing_the_terminal_ends_it(project, client):
    ledger(project, todo="- [ ] Build the form\n")
    terminal = client.open(project)
    terminal.type("/yolo")
    terminal.wait_for("YOLO goes on")
    terminal.close()
    wait_for(lambda: not (project / ".claude/.yolo-mode").exists())


def test_a_question_that_nobody_answers_reaches_the_user(project, client, api, inbox):
    api.script(call("Bash", command="python3 -c 'print(6 * 7)'"))
    client.open(project).type("/yolo")
    assert inbox.wait_for("stalled") == "app: YOLO stalled: it waits for your answer."
