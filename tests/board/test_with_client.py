"""Working in the board, with the real client."""

import os

import psutil
import pytest
from playwright.sync_api import expect

from tests.support.api import call, say
from tests.support.board import serving, store_dispatch, with_npm
from tests.support.dispatcher import Hold, processes_under, report
from tests.support.sandbox import wait_for
from unity_core.claude import live


@pytest.fixture
def npm(sandbox, tmp_path_factory):
    """xterm.js is installed by the first test that needs it."""
    return with_npm(sandbox) | {"XDG_CACHE_HOME": str(tmp_path_factory.getbasetemp() / "board-cache")}


def screen_of(page):
    return page.frame_locator("iframe").locator(".xterm-rows")


def enter(page, line):
    page.keyboard.type(line)
    expect(screen_of(page)).to_contain_text(line)
    page.keyboard.press("Enter")


def test_the_terminal_is_the_sessions_own(project, dispatch, api, page, npm):
    server = call("Bash", command="python3 -c 'import time; time.sleep(99)'", run_in_background=True)
    api.script(
        server, say("It is painted."), say("Heard you."), report(summary='{"a": 1}'), say("Reported."), say("More.")
    )
    with serving(project, env=npm) as board:
        page.goto(board.url)
        dispatch.start("paint", "--interactive")  # Only a board that is open already gets its request.
        expect(page.locator(".asks")).to_have_text("Needs permission to use Bash")
        page.locator(".request").get_by_role("link", name="paint").click()
        expect(screen_of(page)).to_contain_text("Do you want to proceed?", timeout=120_000)
        page.keyboard.press("Enter")
        expect(screen_of(page)).to_contain_text("It is painted.")
        expect(page.locator(".asks")).to_have_text("Needs a reply")

        page.keyboard.press("Control+z")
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

        page.keyboard.press("F2")
        page.keyboard.press("Tab")
        expect(page.get_by_role("button", name="Copy the attach command")).to_be_focused()

        page.goto("about:blank")
        wait_for(lambda: not psutil.Process(board.process.pid).children())
        assert dispatch.entry("paint")["status"] == "running"

        page.goto(f"{board.origin}#session=/paint&tab=terminal")
        expect(screen_of(page)).to_contain_text("Heard you.")
        enter(page, "Report")
        expect(page.locator("#session .status")).to_have_text("succeeded")
        expect(screen_of(page)).to_contain_text("Reported.")
        page.get_by_role("button", name="Send feedback").click()
        page.locator("dialog[open] textarea").fill("One more coat.")
        page.keyboard.press("Control+Enter")
        expect(screen_of(page)).to_contain_text("More.")

        page.get_by_role("button", name="Stop").click()
        page.get_by_role("button", name="Stop it").click()
        expect(page.locator("#summary")).to_be_visible()
        page.go_back()
        expect(page.locator("#pane")).to_contain_text("The session is closed.")


def test_a_finished_dispatch_resumes_only_on_a_click_and_stops_wherever_it_was_resumed(
    project, sandbox, dispatch, client, api, page, npm
):
    api.script(report(summary="Painted."), say("The fence is green."), say("Still green."))
    session = dispatch.run("paint")["session"]
    for process in processes_under(sandbox.root):  # As in a reboot.
        process.kill()
    with serving(project, env={"PATH": str(sandbox.bin)}) as board:
        assert "tmux is not on PATH" in board.act("resume", session="/paint")["text"]
    with serving(project, env=npm) as board:
        page.goto(board.url)
        page.get_by_role("link", name="paint").click()
        page.get_by_role("button", name="Resume in a terminal").click()
        expect(screen_of(page)).to_contain_text("The fence is green.", timeout=120_000)
        enter(page, "And now?")
        expect(screen_of(page)).to_contain_text("Still green.")
        enter(page, "/exit")
        expect(page.locator("#pane")).to_contain_text("The session is closed.")
        page.reload()
        expect(page.locator("#pane")).to_contain_text("The session is closed.")
        assert dispatch.entry("paint")["status"] == "succeeded"

        client.open(project, "--resume", session)
        expect(page.locator("#session")).to_contain_text("open in a terminal of your own")
        by_hand = psutil.Process(live.sessions(f"{sandbox.home}/.claude")[session].pid)
        page.get_by_role("button", name="Stop").click()
        page.get_by_role("button", name="Stop it").click()
        expect(page.get_by_role("button", name="Resume in a terminal")).to_be_visible()
        wait_for(lambda: not by_hand.is_running())


def test_another_projects_secrets_are_masked_and_its_rows_name_it(project, sandbox, dispatch, client, api, page):
    other, secret = sandbox.repository("work/shop"), "correct-horse-9"
    other.write(".env", f"DB_PASSWORD={secret}\n")
    api.script(report(summary=f"Used {secret}."))
    api.fallback = say(f"It is {secret}.")
    dispatch.run("errand", "-w", other, task=f"Log in with {secret}.")
    terminal = client.open(other, "--name", "theirs")
    terminal.type(f"Try {secret}")
    terminal.wait_for(f"It is {secret}.")
    with serving(project, "--all") as board:
        page.goto(board.url)
        expect(page.locator(".sessions .project")).to_have_text(["shop", "shop"])
        for name, said in (("theirs", "Try [secret]"), ("errand", "Used [secret].")):
            page.get_by_role("link", name=name).click()
            expect(page.locator("#pane")).to_contain_text(said)
            assert secret not in page.content()
    project.unity("board", "--all", "--export", "../board.html")
    assert "Try [secret]" in project.read("../board.html") and secret not in project.read("../board.html")


def test_a_card_is_dispatched_corrected_read_and_merged(project, dispatch, api, page):
    project.write("docs/TODO.md", "- [ ] Sand\n- [ ] Paint the fence\n  - Use the green tin.\n")  # Not committed.
    store_dispatch(project, "taken")

    def paint(colour):
        path = str(project / ".claude/worktrees/paint/fence.txt")
        return call("Write", file_path=path, content=colour), call("Bash", command="git add -A && git commit -m Paint")

    api.script(slow := Hold(), *paint("<b>red</b>\n"), report(), say("Done."))
    with serving(project) as board:
        page.goto(board.url)
        dialog, status = page.locator("dialog[open]"), page.locator("#session .status")
        page.locator(".card", has_text="Paint").click()
        dialog.get_by_role("button", name="Dispatch").click()
        dialog.get_by_label("Name").fill("taken")
        dialog.get_by_role("button", name="Start").click()
        expect(dialog.locator(".problem")).to_contain_text("The name taken is in use")
        dialog.get_by_label("Name").fill("paint")
        dialog.get_by_label("Check").fill("test -s fence.txt")
        dialog.get_by_role("button", name="Start").dblclick()
        expect(page.locator(".card .holder")).to_have_text("Held by paint")
        expect(page.locator("#selected")).to_be_focused()
        slow.wait()
        brought = project.read(".claude/worktrees/paint/docs/TODO.md")
        assert "- [ ] Paint the fence\n  - Use the green tin.\n" in brought and "Sand" not in brought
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
        expect(page.locator(".file", has_text="fence.txt").locator(".added")).to_have_text("+<b>red</b>")
        expect(page.locator("#check")).to_contain_text("passed")

        project.write("fence.txt", "blue\n")
        project.git("add", "fence.txt")
        project.git("commit", "-qm", "Blue")
        page.get_by_role("button", name="Merge…").click()
        dialog.get_by_role("button", name="Merge").click()
        expect(page.locator(".notice.failed")).to_contain_text("fence.txt")
        page.get_by_role("button", name="Ask it to fix this").click()
        assert "fence.txt" in dialog.locator("textarea").input_value()
        page.keyboard.press("Escape")

        project.git("revert", "--no-edit", "HEAD")
        page.get_by_role("button", name="Merge…").click()
        dialog.get_by_role("button", name="Merge").click()
        expect(page.locator(".in_progress .card")).to_contain_text("The work of paint has landed")
        expect(page.locator(".next .big")).to_have_text("Sand")
        expect(page.locator(".bars li > :first-child")).to_have_text(["Paint the fence"])
        assert project.read("fence.txt") == "<b>red</b>\n" and len(dispatch.json("list")) == 2
        assert sorted(task["text"] for task in project.unity_json("tasks", "list")) == ["Paint the fence", "Sand"]
