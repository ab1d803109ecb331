"""What the board says of a session that was started by hand, with the real client."""

import os
import signal

from playwright.sync_api import expect

from tests.support.api import call, say
from tests.support.board import question, serving
from tests.support.dispatcher import Hold
from tests.support.sandbox import wait_for
from unity_core.claude import live


def open_session(project):
    sessions = live.sessions(f"{project.sandbox.home}/.claude").values()
    return next((session for session in sessions if session.state in live.RUNNING), None)


def end(project, how):
    session = wait_for(lambda: open_session(project))
    os.kill(session.pid, how)
    wait_for(lambda: not open_session(project))
    return session


def test_a_session_is_followed_through_questions_menus_and_commands(project, client, api, page):
    working = Hold(call("Bash", command="touch fence && sleep 100", run_in_background=True))
    after = Hold(call("AskUserQuestion", questions=[question("Which colour?", "Red", "Green")]))
    api.script(working, after, say("Shall I paint the gate too?"))
    with serving(project) as board:
        page.goto(board.url)
        terminal = client.open(project, "--name", "mine")
        status, said = page.locator(".sessions .status"), page.locator("#messages .text")
        expect(status).to_have_text("idle")
        page.get_by_role("link", name="mine").click()
        terminal.type("Paint the fence")
        expect(status).to_have_text("working")
        working.release()
        expect(page).to_have_title("(1) app · Unity")
        expect(page.locator(".sessions li")).to_contain_text("Bash(touch fence")
        expect(page.locator(".sessions .context")).to_contain_text("% context")
        expect(page.locator(".figures dd").nth(1)).to_have_text("1")
        terminal.say_yes("touch fence")
        after.wait()
        expect(status).to_have_text("working")
        expect(page.locator(".request")).to_have_count(0)
        after.release()
        expect(page.locator(".asks")).to_have_text("Needs an answer")
        expect(said.last).to_have_text("AskUserQuestion(Which colour?)")
        page.get_by_label("Red").check()
        page.keyboard.press("Control+Enter")
        expect(page.locator(".asks")).to_have_text("Needs a reply")

        terminal.type("/clear")
        expect(status).to_have_text("idle")
        terminal.type("/model")
        wait_for(lambda: open_session(project).waiting_for == live.MENU_OPEN)
        page.reload()
        expect(status).to_have_text("idle")
        terminal.tmux("send-keys", "Escape")
        wait_for(lambda: open_session(project).state == "idle")

        terminal.type("/workflow")
        page.get_by_role("link", name="mine").click()
        expect(said.last).to_have_text("done")
        terminal.tmux("set-buffer", "\n".join(f"line {number}" for number in range(30)))
        terminal.tmux("paste-buffer", "-p")
        terminal.wait_for("Pasted text")
        terminal.tmux("send-keys", "Enter")
        expect(page.locator("#messages")).to_contain_text("line 29")
        expect(said.last).to_have_text("done")
        shown = said.all_text_contents()
        assert {"/clear", "/workflow"} <= set(shown) and not {"<", "{", "\x1b"} & set("".join(shown))

        terminal.tmux("send-keys", "Left")
        wait_for(lambda: len(list((project.sandbox.home / ".claude/sessions").glob("*.json"))) == 3)
        page.reload()
        expect(status).to_have_text(["idle"])


def test_a_session_that_is_cut_off_can_be_resumed_until_it_is_closed_or_dismissed(project, client, api, page):
    api.script(turn := Hold())
    with serving(project) as board:
        page.goto(board.url)
        status = page.locator(".sessions .status")
        client.open(project, "--name", "unused")
        expect(status).to_have_text("idle")
        end(project, signal.SIGKILL)
        expect(status).to_have_count(0)

        terminal = client.open(project, "--name", "mine")
        terminal.type("Paint the fence")
        turn.wait()
        terminal.close()
        expect(status).to_have_text("cut off")
        turn.release()
        page.get_by_role("link", name="mine").click()
        expect(page.locator("#messages")).to_contain_text("Paint the fence")
        session = page.locator(".command code").text_content().partition(f"cd {project} && claude --resume ")[2]

        client.open(project, "--resume", session)
        expect(status).to_have_text("idle")
        end(project, signal.SIGKILL)
        expect(status).to_have_text("crashed")
        terminal = client.open(project, "--resume", session)
        expect(status).to_have_text("idle")
        terminal.type("/exit")
        wait_for(lambda: not open_session(project))
        page.reload()
        expect(page.locator("aside .empty")).to_be_visible()

        client.open(project, "--resume", session)
        expect(status).to_have_text("idle")
        end(project, signal.SIGTERM)
        expect(status).to_have_text("cut off")
        page.locator("#session").get_by_role("button", name="Dismiss").click()
        expect(status).to_have_count(0)
