"""The board in a real browser, over stored data."""

import json
import os
import signal
import subprocess
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from tests.support.board import serving, store_dispatch, store_live, usage_line
from tests.support.harness import PlayedSession, recorded, reply_row
from tests.support.sandbox import BIN, Sandbox, wait_for
from tests.support.servers import ssh_host

HTML = "</template></script><img src=x onerror=\"document.title='ran'\"><b>bold</b> & {{ 7 * 7 }}"
NOTIFICATIONS = """
window.notified = [];
window.Notification = class {
  static permission = "default";
  static async requestPermission() { this.permission = "granted"; }
  constructor(title) { notified.push(title); }
  close() { notified.push("closed"); }
};
"""


def shell(project, command):
    project.hook("guard", {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}})


def test_empty_states_say_what_to_do_and_the_page_follows_each_change(project, page):
    with serving(project) as board:
        page.goto(board.url)
        for part, advice in {"sessions": "dispatch", "tasks": "tasks add", "guard": "guard check"}.items():
            expect(page.locator(f"#{part} .empty")).to_contain_text(f"unity {advice}")
        assert page.url == f"{board.origin}/" and page.context.cookies() == []

        project.write("docs/ROADMAP.md", "- [~] Launch\n")
        project.write("docs/TODO.md", "- [ ] Paint\n  - parent: Launch\n- [x] Sand\n  - parent: Launch\n")
        old = usage_line(1, "2020-03-04T12:00:00Z", "Long ago", 1000, 0, 0, 0)
        recent = usage_line(2, datetime.now(UTC).isoformat(), "Sand", 100, 100, 600, 7)
        project.write(".claude/.session-usage.jsonl", old + recent)
        store_dispatch(project, "fence", group="garden", cost=1.5, round=2, rounds=5)
        shell(project, "echo 1\necho 2\necho 3\necho 4\necho 5\necho 6\nsudo true")
        expect(page.locator(".next")).to_contain_text("Paint")
        expect(page.locator(".milestones li")).to_have_text("Launch 1 of 2")
        expect(page.locator(".column h3")).to_have_text(["Pending 1", "In progress 1", "Done 1"])
        expect(page.locator("#usage h2")).to_have_text("Usage last 30 days")
        expect(page.locator(".figures dd")).to_have_text(["807", "1", "75% warm", "1.81k tokens · 2 requests"])
        expect(page.locator(".bars li")).to_contain_text("Sand")
        expect(page.locator(".sessions li")).to_have_text("fence succeeded round 2 of 5 · $1.50", use_inner_text=True)
        expect(command := page.locator(".stops .fold > code")).to_be_hidden()
        page.locator(".stops").get_by_text("echo 1 …").click()
        expect(command).to_contain_text("sudo true")
        assert command.evaluate("box => box.scrollHeight <= box.clientHeight && box.clientHeight > 120")

        page.clock.install()
        page.reload()
        os.kill(board.process.pid, signal.SIGSTOP)
        wait_for(lambda: page.clock.fast_forward(5000) or page.locator("#connection").inner_text() == "Not responding")
        os.kill(board.process.pid, signal.SIGCONT)
        expect(page.locator("#connection")).to_have_text("Live")

        stranger = page.context.browser.new_page()
        stranger.goto(board.url)
        expect(stranger.locator("#locked")).to_be_visible()
        assert "Paint" not in stranger.content()
        stranger.close()
    expect(page.locator("#connection")).to_contain_text("Not connected")


def test_every_session_is_shown_and_those_that_wait_come_first(project, sandbox, page):
    project.write("docs/TODO.md", "- [ ] Paint\n- [ ] Sand\n")
    project.commit()
    project.git("worktree", "add", "-q", str(sandbox.home / "side"))
    painter = PlayedSession(project, "painter", sandbox.folder("side"))
    painter.start()
    painter.command("yolo")
    painter.prompt()
    painter.unity("tasks", "start", "Paint")
    reply = reply_row((1000, 2000, 47_000, 5), uuid="1", stop="tool_use")
    reply["message"]["content"] = [
        {"type": "tool_use", "name": "Bash", "input": {"command": "deploy --token hunter22"}}
    ]
    painter.log(reply)
    project.write(".claude/.unity-state/sessions/painter/meter.json", {"context_size": 200_000})
    store_live(painter.folder, "painter")
    store_live(project, "asker", "idle")
    store_live(sandbox.folder("other"), "stranger")
    store_live(project, "killed", "waiting", pid=int(subprocess.check_output(["sh", "-c", "echo $$"])))
    store_live(project, "recycled", procStart="1", startedAt=1000)  # Its process id has passed to another.
    for name in ("killed", "recycled"):
        PlayedSession(project, name).log({"type": "user", "uuid": "1", "message": {"content": "Hello"}})
    page.add_init_script(NOTIFICATIONS)
    with serving(project) as board:
        page.goto(board.url)
        rows = page.locator(".sessions li")
        expect(rows.locator(".status")).to_have_text(["idle", "working", "crashed", "crashed"])
        expect(rows.nth(1).locator("p")).to_have_text(["Paint", "Bash(deploy --token [secret])", "YOLO · 25% context"])
        expect(page.locator(".in_progress .card")).to_have_text("PaintHeld by painter")
        expect(page.locator(".next .big")).to_have_text("Sand")
        expect(page.locator(".figures dd").first).to_have_text("50k")
        assert page.title() == "app · Unity" and recorded(project) == []

        page.get_by_role("button", name="Notify me").click()
        page.evaluate("Object.defineProperty(document, 'hidden', {value: true})")
        store_live(painter.folder, "painter", "waiting", waitingFor="permission prompt")
        expect(page).to_have_title("(1) app · Unity")
        expect(rows.first).to_contain_text("Needs a permission")
        store_live(painter.folder, "painter")
        expect(page).to_have_title("app · Unity")
        assert page.evaluate("notified") == ["painter is waiting for you", "closed"]


def test_tasks_are_added_started_blocked_and_closed(project, page):
    project.unity("config", "set", "verify.command", "test -e painted || { echo Still bare; false; }")
    with serving(project) as board:
        page.goto(board.url)
        dialog = page.locator("dialog[open]")
        page.get_by_role("button", name="Add a task").click()
        dialog.get_by_label("Task", exact=True).fill("Paint the fence")
        dialog.get_by_role("button", name="Add").dblclick()
        page.locator(".next").get_by_role("button", name="Start").dblclick()
        page.locator(".in_progress .card").click()
        assert [task["status"] for task in project.unity_json("tasks", "list")] == ["in_progress"]

        dialog.get_by_role("button", name="Block").click()
        dialog.get_by_label("What it waits for").fill("Dry weather")
        page.keyboard.press("Enter")
        project.unity("tasks", "add", "Buy a brush", "--parent", "Paint")
        expect(page.locator(".card .blocked")).to_have_text(
            ["Part of a blocked task: Paint the fence", "Blocked: Dry weather"]
        )
        project.unity("tasks", "done", "brush")
        page.locator(".in_progress .card").click()
        dialog.get_by_role("button", name="Unblock").click()

        page.locator(".in_progress .card:not(:has(.blocked))").click()
        dialog.get_by_role("button", name="Mark done").click()
        expect(dialog.locator(".problem")).to_contain_text("Still bare")
        project.write("painted", "")
        dialog.get_by_role("button", name="Mark done").click()
        expect(page.locator(".done .card")).to_have_count(2)
        expect(page.locator(".notice").last).to_contain_text("Done: Paint the fence")


@pytest.mark.parametrize("form", ["live", "export"])
def test_text_stays_text_and_nothing_is_fetched_from_elsewhere(project, page, form):
    project.write("docs/TODO.md", f"- [ ] {HTML}\n")
    project.write(".claude/.session-usage.jsonl", usage_line(1, "2026-03-04T12:00:00Z", HTML, 1, 1, 1, 1))
    store_dispatch(project, "odd", HTML, summary=HTML + "\ud800")
    store_live(project, "plain", "waiting", waitingFor=HTML, sessionId=HTML)
    shell(project, f"sudo true # {HTML}")
    project.unity("board", "--export", "board.html")
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    with serving(project) as board:
        page.goto(board.url if form == "live" else (project / "board.html").as_uri())
        page.get_by_role("link", name="plain").click()
        expect(page.locator("#session .problem")).to_contain_text(HTML)
        page.get_by_role("link", name="odd").click()
        for place in (".next .big", ".card", ".bars li", ".stops li > code", "#spec", "#summary"):
            expect(page.locator(place)).to_contain_text(HTML)
        if form == "live":
            page.locator(".card").click()
            expect(page.locator("dialog[open] h2")).to_have_text(HTML)
        assert page.locator("img, b").count() == 0 and page.title().endswith("app · Unity")
    assert all(each.startswith(board.origin if form == "live" else "file:") for each in requested)


def test_it_works_by_keyboard_and_an_update_keeps_the_readers_place(project, page):
    parent = store_dispatch(project, "lead", "Lead the work.\n" * 90, group="b", summary="A long story.\n" * 300)
    PlayedSession(project, parent.session).log({"type": "user", "uuid": "1", "message": {"content": "Lead"}})
    store_dispatch(project, "child", "Do one part.\n" * 90, group="a", parent=parent.session)
    tasks = "".join(f"- [ ] Task {number}\n  - blocked: rain\n" for number in range(8)) + "- [ ] Ready\n"
    project.write("docs/TODO.md", tasks)
    with serving(project) as board:
        page.goto(board.url)
        expect(page.locator(".card.is-next")).to_be_visible()
        page.get_by_role("link", name="child").press("Enter")
        expect(page.locator("#selected")).to_be_focused()
        page.locator("#spec").evaluate("box => box.scrollTop = 200")
        page.locator("#session").get_by_role("link", name="lead").press("Enter")
        expect(page.locator("#spec")).to_contain_text("Lead the work.")
        assert page.locator("#spec").evaluate("box => box.scrollTop") == 0
        expect(page.locator(".command code").last).to_contain_text(f"claude --resume {parent.session}")
        for control in (page.get_by_role("button", name="Send feedback"), page.locator(".command").last):
            expect(control).to_be_in_viewport()
        page.keyboard.press("Escape")
        expect(page.locator("aside .name", has_text="lead")).to_be_focused()

        page.get_by_text("5 more").press("Enter")
        page.locator(".next .big").select_text()
        page.get_by_text("5 more").focus()
        project.write("docs/TODO.md", tasks + "- [ ] Newest\n")
        expect(page.get_by_role("button", name="Newest")).to_be_visible()
        expect(page.get_by_text("6 more")).to_be_focused()
        assert page.evaluate("String(getSelection())") == "Ready"


def test_it_follows_dark_mode_and_shows_long_names_whole_on_a_narrow_screen(project, page):
    project.git("switch", "-qc", "long" * 30)
    project.write("docs/ROADMAP.md", f"- [ ] {'long' * 80}\n")
    project.write(".claude/.session-usage.jsonl", usage_line(1, "2026-03-04T12:00:00Z", "long" * 80, 1, 1, 1, 1))
    store_dispatch(project, "x" * 64, "long" * 80, interactive=True)
    page.set_viewport_size({"width": 340, "height": 700})
    with serving(project) as board:
        page.goto(f"{board.url}#session=/{'x' * 64}")
        expect(page.locator("#spec")).to_be_visible()
        expect(page.locator(".bars")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 340
        assert len(set(page.locator(".tabs a").evaluate_all("tabs => tabs.map(tab => tab.offsetHeight)"))) == 1
        names = page.locator("#branch, .bars span, .name, .card")
        assert names.evaluate_all("boxes => boxes.every(box => box.scrollWidth <= box.clientWidth)")
        expect(page.locator("header")).to_have_css("background-color", "rgb(255, 255, 255)")
        page.emulate_media(color_scheme="dark")
        expect(page.locator("header")).to_have_css("background-color", "rgb(30, 30, 41)")


def test_another_hosts_dispatches_stay_in_view_when_it_drops(project, sandbox, page):
    far = Sandbox(sandbox.root / "far")
    (far.bin / "unity").symlink_to(BIN / "unity")
    far.repository("app").write(".env", "DB_PASSWORD=correct-horse-9\n")
    check = {"command": "make", "passed": True, "outcome": "passed", "exit_code": 0, "seconds": 1, "attempt": 1}
    store_dispatch(far.folder("app"), "afar", "Work over there.", check=check | {"tail": "Using correct-horse-9"})
    store_dispatch(sandbox.folder("other"), "unrelated")
    with ssh_host(sandbox, far), serving(project, "--host", "box", "--host", "down") as board:
        page.goto(board.url)
        page.get_by_role("link", name="afar").click()
        expect(page.locator("#spec")).to_have_text("Work over there.")
        expect(page.locator("#check")).to_contain_text("Using [secret]")
        expect(page.locator(".command code").first).to_contain_text("--host box")
        expect(page.locator("aside .problem")).to_contain_text("down")
        expect(page.locator("aside")).to_contain_text("1 more in other projects")
        (far.root / "user-key.pub").unlink()
        expect(page.locator(".sessions li")).to_contain_text("as last seen")
        wait_for(lambda: page.locator("aside .problem").count() == 2)
        expect(page.locator("#spec")).to_have_text("Work over there.")


def test_a_stop_and_a_loss_say_which_other_agent_it_was(project):
    project.write("draft.txt", "Draft\n")
    for name, command in (("PreToolUse", "sudo true"), ("PreToolUse", "rm draft.txt"), ("PostToolUse", "rm draft.txt")):
        if name == "PostToolUse":
            (project / "draft.txt").unlink()
        event = {"hook_event_name": name, "session_id": "1", "tool_name": "Bash", "tool_input": {"command": command}}
        project.sandbox.run(BIN / "unity-hook", "client", "codex", cwd=project, stdin=json.dumps(event))
    project.unity("board", "--export", "../board.html")
    assert "· in Codex" in project.read("../board.html") and "· by Codex" in project.read("../board.html")
