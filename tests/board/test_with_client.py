"""Working in the board, with the real client."""

import os
import signal

import psutil
import pytest
from playwright.sync_api import expect

from tests.support.api import call, say
from tests.support.board import serving, with_npm
from tests.support.dispatcher import Hold, processes_under, report
from tests.support.sandbox import wait_for
from unity_core.claude import live


@pytest.fixture
def npm(sandbox, tmp_path_factory):
    """xterm.js is installed by the first test that needs it."""
    return with_npm(sandbox) | {"XDG_CACHE_HOME": str(tmp_path_factory.getbasetemp() / "board-cache")}


def screen_of(page):
    return page.frame_locator("iframe").locator(".xterm-rows")


def test_an_ordinary_session_is_followed_until_it_is_killed(project, client, api, page):
    working = Hold(call("Bash", command="touch fence"))
    api.script(working, after := Hold())
    with serving(project) as board:
        page.goto(board.url)
        terminal = client.open(project, "--name", "mine")
        status = page.locator(".sessions .status")
        expect(status).to_have_text("idle")
        terminal.type("Paint the fence")
        expect(status).to_have_text("working")
        working.release()
        expect(page).to_have_title("(1) app · Unity")
        expect(page.locator(".sessions li")).to_contain_text("Bash(touch fence)")
        expect(page.locator(".sessions .context")).to_contain_text("% context")
        expect(page.locator(".figures dd").nth(1)).to_have_text("1")
        terminal.tmux("send-keys", "Enter")
        after.wait()
        expect(status).to_have_text("working")

        [session] = live.sessions(f"{project.sandbox.home}/.claude").values()
        os.kill(session.pid, signal.SIGKILL)
        after.release()
        expect(status).to_have_text("crashed")
        page.get_by_role("link", name="mine").click()
        expect(page.locator("#messages")).to_contain_text("Paint the fence")
        expect(page.locator(".command code")).to_contain_text(f"claude --resume {session.id}")


def test_the_terminal_is_the_sessions_own(project, dispatch, api, page, npm):
    api.script(call("Bash", command="python3 -c 'print(6 * 7)'"), say("It is painted."), say("Heard you."), report())
    dispatch.start("paint", "--interactive")
    with serving(project, env=npm) as board:
        page.goto(board.url)
        expect(page.locator(".asks")).to_have_text("Needs permission to use Bash")
        page.get_by_role("link", name="paint").click()
        expect(screen_of(page)).to_contain_text("Do you want to proceed?", timeout=120_000)
        page.keyboard.press("Enter")
        expect(screen_of(page)).to_contain_text("It is painted.")
        expect(page.locator(".asks")).to_have_text("Needs a reply")

        page.keyboard.type("Grüße")
        page.keyboard.press("Shift+Enter")
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        page.evaluate("navigator.clipboard.writeText('pasted\\nlines')")
        page.keyboard.press("Control+v")
        expect(screen_of(page)).to_contain_text("lines")
        page.reload()
        expect(screen_of(page)).to_contain_text("Grüße")
        page.keyboard.press("Enter")
        expect(screen_of(page)).to_contain_text("Heard you.")
        assert "Grüße\npasted\nlines" in api.requests[-1].latest

        def size():
            attached = max(psutil.Process(board.process.pid).children(), key=psutil.Process.create_time)
            with open(attached.terminal()) as device:
                return os.get_terminal_size(device.fileno())

        before = size()
        page.set_viewport_size({"width": 1000, "height": 800})
        wait_for(lambda: page.title() and size().columns < before.columns and size().lines < before.lines)

        page.goto("about:blank")
        wait_for(lambda: not psutil.Process(board.process.pid).children())
        assert dispatch.entry("paint")["status"] == "running"


def test_a_settled_dispatch_resumes_in_the_page_after_a_reboot(project, sandbox, dispatch, api, page, npm):
    api.script(report(summary="Painted."), say("The fence is green."), say("Still green."))
    dispatch.run("paint")
    for process in processes_under(sandbox.root):
        process.kill()
    with serving(project, env=npm) as board:
        board.act("prepare-terminal")
    with serving(project, env=npm | {"PATH": str(sandbox.bin)}) as board:
        page.goto(f"{board.url}#session=/paint&tab=terminal")
        expect(page.frame_locator("iframe").locator("#message")).to_contain_text("tmux is not on PATH")
    with serving(project, env=npm) as board:
        page.goto(board.url)
        page.get_by_role("link", name="paint").click()
        page.get_by_role("link", name="Resume in a terminal").click()
        expect(screen_of(page)).to_contain_text("The fence is green.", timeout=120_000)
        page.keyboard.type("And now?")
        expect(screen_of(page)).to_contain_text("And now?")
        page.keyboard.press("Enter")
        expect(screen_of(page)).to_contain_text("Still green.")
        page.keyboard.type("/exit")
        expect(screen_of(page)).to_contain_text("/exit")
        page.keyboard.press("Enter")
        expect(page.frame_locator("iframe").locator("#message")).to_contain_text("The terminal has closed.")
        assert dispatch.entry("paint")["status"] == "succeeded"


def test_a_card_is_dispatched_corrected_read_and_merged(project, dispatch, api, page):
    project.write("docs/TODO.md", "- [ ] Paint the fence\n  - Use the green tin.\n")
    project.commit()

    def paint(colour):
        path = str(project / ".claude/worktrees/paint/fence.txt")
        return call("Write", file_path=path, content=colour), call("Bash", command="git add -A && git commit -m Paint")

    api.script(slow := Hold(), *paint("<b>red</b>\n"), report(), say("Done."))
    with serving(project) as board:
        page.goto(board.url)
        dialog, status = page.locator("dialog[open]"), page.locator("#session .status")
        page.locator(".card").click()
        dialog.get_by_role("button", name="Dispatch").click()
        dialog.get_by_label("Name").fill("paint")
        dialog.get_by_label("Check").fill("test -s fence.txt")
        dialog.get_by_role("button", name="Start").dblclick()
        expect(page.locator(".card .holder")).to_have_text("Held by paint")
        slow.wait()
        assert "Paint the fence\n\n" in api.requests[0].text and "Use the green tin." in api.requests[0].text
        page.get_by_role("button", name="Stop").click()
        dialog.get_by_role("button", name="Stop it").click()
        expect(status).to_have_text("exited")
        slow.release()

        page.get_by_role("button", name="Send feedback").click()
        dialog.locator("textarea").fill("Go on, please.")
        page.keyboard.press("Control+Enter")
        expect(status).to_have_text("succeeded")
        page.get_by_role("link", name="Changes").click()
        expect(page.locator(".file .added")).to_have_text("+<b>red</b>")
        expect(page.locator("#check")).to_contain_text("passed")

        project.write("fence.txt", "blue\n")
        clash = project.commit()
        page.get_by_role("button", name="Merge…").click()
        dialog.get_by_role("button", name="Merge").click()
        expect(page.locator(".notice.failed")).to_contain_text("fence.txt")
        page.get_by_role("button", name="Hand back").click()
        assert "fence.txt" in dialog.locator("textarea").input_value()
        page.keyboard.press("Escape")

        project.git("revert", "--no-edit", clash)
        page.get_by_role("button", name="Merge…").click()
        dialog.get_by_role("button", name="Merge").click()
        expect(page.locator(".sessions li")).to_contain_text("merged")
        assert project.read("fence.txt") == "<b>red</b>\n" and len(dispatch.json("list")) == 1
