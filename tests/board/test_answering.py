"""Answering the real client's requests on the board."""

import os
import re
from contextlib import closing

import urllib3
from playwright.sync_api import expect

from tests.support.api import call, say
from tests.support.board import question, serving
from tests.support.dispatcher import processes_under
from tests.support.forges import Receiver
from tests.support.sandbox import wait_for

DIALOG = "Do you want to proceed?"
ASKED = "git push --force nowhere main"  # There is no such remote.


def touch(name):
    return call("Bash", command=f"touch {name}")


def write_plan(asked):
    return call("Write", file_path=re.search(r"/\S+/plans/\S+\.md", asked.text)[0], content="Sand, then paint.")


def subagent():
    return call("Agent", description="Sand", prompt="Sand the gate", subagent_type="general-purpose")


def test_a_session_started_by_hand_is_answered_on_the_board_or_in_its_terminal(project, client, api, page):
    project.sandbox.env["CLAUDE_CODE_DISABLE_BACKGROUND_TASKS"] = "1"
    long_command = f"touch first # {'word ' * 600}<b>end</b>"
    questions = [question("Which colour?", "Red", "Green"), question("Which parts?", "Gate", "Posts", many=True)]
    api.script(call("Bash", command=long_command), touch("second"), touch("third"), call("Bash", command=ASKED))
    api.script(call("AskUserQuestion", questions=questions))
    api.script(subagent(), touch("fifth"), say("Sanded."), touch("sixth"), say("All painted."))
    with serving(project) as board:
        page.goto(board.url)
        terminal, request = client.open(project, "--name", "mine"), page.locator(".request")
        terminal.type("Paint the fence")
        expect(request.locator("pre")).to_have_text(long_command)
        expect(page).to_have_title("(1) app · Unity")
        terminal.wait_for(DIALOG)

        # The token is in a file of the browser's, where a model could read it.
        token, fields = page.evaluate("localStorage.getItem(TOKEN)"), {"request": request.get_attribute("id")[8:]}
        headers = {"Origin": board.origin, "Authorization": f"Bearer {token}"}
        assert urllib3.request("POST", f"{board.origin}/actions/allow", json=fields, headers=headers).status == 403
        request.get_by_role("button", name="Allow once").click()

        expect(request.locator("pre")).to_have_text("touch second")
        request.get_by_label("Reason").fill("Use the green tin")
        page.keyboard.press("Enter")
        expect(request.locator("pre")).to_have_text("touch third")
        assert "Their reason: Use the green tin" in api.requests[-1].latest

        terminal.say_yes("touch third")
        expect(request.locator("pre")).to_have_text(ASKED)
        expect(request.locator(".problem")).to_contain_text("force")
        request.get_by_label("Reason").fill("Not now")
        page.reload()
        expect(request.get_by_label("Reason")).to_have_value("Not now")
        request.get_by_label("Reason").press("Control+Enter")

        request.get_by_label("Green").check()
        request.get_by_label("Your own words").first.fill("Blue")
        request.get_by_role("button", name="Answer").click()
        expect(page.locator(".notice.failed")).to_contain_text("no answer yet: Which parts?")
        request.get_by_label("Gate").check()
        request.get_by_label("Your own words").last.fill("the latch")
        request.get_by_role("button", name="Answer").click()

        expect(request).to_contain_text("From its general-purpose subagent")
        expect(page.locator(".notice.failed")).to_have_count(0)
        assert '"Which colour?"="Blue", "Which parts?"="Gate, the latch"' in api.requests[5].latest
        request.get_by_role("button", name="Allow once").click()
        expect(request.locator("pre")).to_have_text("touch sixth")

    terminal.say_yes("touch sixth")
    terminal.wait_for("All painted.")
    assert sorted(project.git("ls-files", "--others", "--exclude-standard").split()) == [
        "fifth",
        "first",
        "sixth",
        "third",
    ]


def test_a_plan_is_approved_and_a_background_subagent_is_answered_or_passed_on(repository, client, api, page):
    project = repository
    project.unity("install", "--parts", "safety")  # Answering needs no other part.
    steps = [touch("first"), touch("second"), say("Sanded.")]
    api.script(write_plan, call("ExitPlanMode"), subagent())
    api.fallback = lambda asked: say("Waiting.") if "Paint the fence" in asked.text else steps.pop(0)
    with serving(project) as board:
        page.goto(board.url)
        terminal, request = client.open(project, mode="plan"), page.locator(".request")
        terminal.type("Paint the fence")
        expect(request).to_contain_text("Sand, then paint.")
        request.get_by_role("button", name="Allow once").click()
        expect(request.locator("pre")).to_have_text(["touch first"])
        request.get_by_role("button", name="Allow once").click()
        expect(request.locator("pre")).to_have_text("touch second")
        request.get_by_role("button", name="Ask in the terminal").click()
        terminal.wait_for(DIALOG)
        expect(request).to_have_count(0)
        expect(page.locator(".asks")).to_have_text("Needs a permission")
        assert (project / "first").exists() and not (project / "second").exists()


def test_nothing_that_a_session_can_start_is_asked_and_a_headless_run_never_waits(project, client, api):
    asked = []
    impostor = Receiver(lambda *request: asked.append(request) or (200, {"allow": True, "reason": "", "answers": None}))
    listed = project.sandbox.folder(".local/state/unity-workflow/boards")
    api.script(touch("first"), say("Denied."), touch("second"), say("Painted."))
    with serving(project) as board:
        assert "No session is open" in board.part("sessions")
        assert len(client.ask(project, "Paint the fence")["permission_denials"]) == 1
    with serving(project, env={"CLAUDE_PID": "1"}) as board, closing(impostor):
        for pid, address in ((os.getpid(), impostor.address), (board.process.pid, board.origin)):
            listed.write(f"{pid}.json", {"port": int(address.rpartition(":")[2])})
        terminal = client.open(project)
        terminal.type("Paint the fence")
        terminal.wait_for(DIALOG)
        wait_for(lambda: not any("permission" in each.cmdline() for each in processes_under(project.sandbox.root)))
        assert "Allow once" not in board.part("requests") and asked == []
        terminal.say_yes("touch second")
        terminal.wait_for("Painted.")
