"""Each hook through the real client, judged by what the model was sent and what was served."""

import pytest

from tests.support.api import Answer, call, fail, say
from tests.support.harness import failures, recorded, rows, totals_of
from tests.support.sandbox import Folder, wait_for

LAW = "exact words into each task"


@pytest.fixture(autouse=True)
def no_hook_fails(project):
    yield
    assert not failures(project)


def delegate():
    return call("Agent", description="Look", prompt="Look", subagent_type="general-purpose", run_in_background=False)


def served(api):
    return totals_of([answer.usage for answer in api.served if answer.status == 200])


def test_a_session_from_start_to_compaction_and_the_next_one(project, client, api):
    project.write("docs/TODO.md", "- [~] Add a retry\n")
    api.script(call("Bash", command='unity note "The port is 8443"'), say("The loop is in.", output_tokens=70))
    session = client.ask(project, "Retry thrice, then give up")["session_id"]
    assert "branch main" in api.requests[0].text and "In progress: Add a retry" in api.requests[0].text
    assert api.requests[0].text.count(LAW) == 1

    api.script(say("<summary>Some work.</summary>", output_tokens=500))
    client.ask(project, "/compact", resume=session)
    api.script(call("Bash", command="unity note --list"))
    result = client.ask(project, "go on", resume=session)
    restored = api.requests[-1].text.partition("# STABLE PREFIX")[2]
    assert api.requests[-1].text.count(LAW) == 1
    for fact in (
        "Persona: ",
        "# DYNAMIC SUFFIX",
        "The port is 8443",
        "Retry thrice, then give up",
    ):
        assert fact in restored
    assert api.requests[-1].tool_results[-1] == ("- The port is 8443", False)

    assert totals_of(recorded(project)) == served(api)
    assert rows(project, "task", "cost_usd") == {"Add a retry": pytest.approx(result["total_cost_usd"])}
    client.ask(project, "A new session")
    assert "### Last request\ngo on" in api.requests[-1].text and "8443" not in api.requests[-1].text


def test_an_automatic_compaction_keeps_a_long_request_under_the_cap(project, client, api):
    full = call("Bash", command="true")
    full.usage["input_tokens"] = 990_000
    session = client.ask(project, "hello")["session_id"]
    api.script(full, say("<summary>Some work.</summary>"))
    client.ask(project, "BEGIN " + "\N{ROCKET}" * 9000 + " END", resume=session)
    restored = api.requests[-1].text.partition("# STABLE PREFIX")[2]
    assert "BEGIN \N{ROCKET}" in restored and "\N{ROCKET} END" in restored and "The whole of it is in" in restored
    assert "auto compaction" in project.read(".claude/.session-state.md")
    assert totals_of(recorded(project)) == served(api)


def test_a_subagents_compaction_gets_the_laws_but_not_the_users_requests(project, client, api):
    steps = [call("Bash", command="true") for _ in range(3)]
    steps[-1].usage["input_tokens"] = 990_000
    api.script(delegate(), *steps, say("<summary>Some work.</summary>"))
    client.ask(project, "Only for the main agent")
    restored = api.requests[-2].text
    assert (
        restored.count("- no-attribution (enforced)") == 1
        and "# STABLE PREFIX" in restored
        and "Only for the main agent" not in restored
    )
    assert not (project / ".claude/.session-state.md").exists()
    assert totals_of(recorded(project)) == served(api)


def test_subagents_repeated_lines_forks_and_errors_count_as_served(project, client, api):
    api.script(Answer([*say("First this.").blocks, *delegate().blocks]), say("Seen.", output_tokens=300), say("Done."))
    parent = client.ask(project, "delegate")
    fork = client.ask(project, "fork", "--fork-session", resume=parent["session_id"])
    api.fallback = fail(400)
    client.ask(project, "This one fails", resume=parent["session_id"], expect=None)
    assert "This one fails" in project.read(".claude/.last-session.md")
    assert totals_of(recorded(project)) == served(api) == project.unity_json("usage")["totals"]
    assert "subagent" in {entry["source"] for entry in recorded(project)}
    assert rows(project, "session", "cost_usd") == {
        parent["session_id"]: pytest.approx(parent["total_cost_usd"]),
        fork["session_id"]: pytest.approx(fork["total_cost_usd"] - parent["total_cost_usd"]),
    }


def test_a_fork_keeps_what_its_parent_had(project, client, api):
    api.script(call("Bash", command="unity note Inherited"))
    parent = client.ask(project, "The first request")["session_id"]
    fork = client.ask(project, "In the fork", "--fork-session", resume=parent)["session_id"]
    client.ask(project, "Later in the parent", resume=parent)
    client.ask(project, "/compact", resume=fork)
    client.ask(project, "go on", resume=fork)
    restored = api.requests[-1].text.partition("# DYNAMIC SUFFIX")[2]
    assert all(fact in restored for fact in ("- Inherited", "The first request", "In the fork"))
    assert "Later in the parent" not in restored


@pytest.mark.parametrize("where", ["subfolder", "worktree", "renamed"])
def test_the_hooks_hold_elsewhere(project, sandbox, client, api, where):
    root, start, flags = project, project, []
    if where == "subfolder":
        start = sandbox.folder("work/app/src/deep")
    elif where == "worktree":
        flags = ["--worktree", "side"]
    else:
        root = start = Folder(sandbox, project.path.rename(sandbox.home / "it's n\xe9w here"))
    api.script(call("Bash", command="unity note Reached"))
    client.ask(start, "hello", *flags)
    assert api.requests[0].text.count(LAW) == 1 and "Unity: session state" in api.requests[0].text
    assert "Reached" in root.read(".claude/.session-tidbits.md")
    assert rows(root, "branch", "requests") == {"worktree-side" if flags else "main": 2}
    assert not failures(root)


def test_usage_follows_the_session_to_a_branch_and_into_a_worktree(project, client, api):
    api.script(call("Bash", command="git switch -c feature/x"), say("Switched.", output_tokens=500))
    session = client.ask(project, "switch", "--allowedTools", "Bash")["session_id"]
    assert rows(project, "branch") == {"main": 40, "feature/x": 500}
    api.script(call("EnterWorktree", name="side"), say("Entered.", output_tokens=700))
    client.ask(project, "enter", "--allowedTools", "EnterWorktree", resume=session)
    assert totals_of(recorded(project)) == served(api)
    assert rows(project, "branch")["worktree-side"] >= 700


def test_a_command_gets_its_reminder(project, client, api):
    client.ask(project, "/review-work")
    assert project.read_json(".claude/unity/reminders.json")["review-work"] in api.requests[0].text


def test_an_edited_template_reaches_the_next_sessions_memory(project, client, api):
    allow = {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}
    answer = project.write("allow.json", {"hookSpecificOutput": allow})
    approval = {
        "hooks": {"PermissionRequest": [{"hooks": [{"type": "command", "command": "cat", "args": [str(answer)]}]}]}
    }
    project.sandbox.folder(".claude").write("settings.json", approval)
    template = project / ".claude/memory-templates/tabs.md"
    api.script(call("Write", file_path=str(template), content="---\ndescription: Indent with tabs\n---\nAlways.\n"))
    client.ask(project, "remember")
    client.ask(project, "hello")
    assert "(tabs.md) \N{EM DASH} Indent with tabs" in api.requests[-1].text


def test_an_interactive_session(project, client, api):
    project.write("docs/TODO.md", "- [~] Add a retry\n")
    terminal = client.open(project)
    for number in (1, 2, 3):
        terminal.type(f"turn {number}")
        wait_for(lambda number=number: len(recorded(project)) == number, describe=terminal.screen)
    assert ["Cache: warm, 87%" in request.latest for request in api.requests] == [False, True, False]
    terminal.wait_for("cache 87%")
    assert "app | main | " in terminal.screen() and "| Add a retry" in terminal.screen()

    api.script(call("Bash", command="sleep 60"))
    terminal.type("wait for me")
    terminal.wait_for("sleep 60")
    terminal.tmux("send-keys", "Escape")
    wait_for(lambda: "wait for me" in project.read(".claude/.last-session.md"), describe=terminal.screen)

    terminal.type("/clear")
    wait_for(lambda: project.read_json(".claude/.session-env.json")["source"] == "clear")
    api.script(call("Bash", command="unity note Afterwards"), say("All noted"))
    terminal.type("take a note")
    terminal.wait_for("All noted")
    assert project.read_json(".claude/.session-env.json")["session_id"] in project.read(".claude/.session-tidbits.md")
    wait_for(lambda: totals_of(recorded(project)) == served(api))
