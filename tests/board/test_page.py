"""The board in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.support.api import say
from tests.support.board import chromium, serving, store_dispatch, usage_line
from tests.support.sandbox import BIN, Sandbox, require
from tests.support.servers import ssh_host

HTML = "</template></script><img src=x onerror=\"document.title='ran'\"><b>bold</b> & {{ 7 * 7 }}"
expect.set_options(timeout=30_000)


@pytest.fixture
def page():
    with chromium() as browser:
        page, errors = browser.new_page(), []
        page.on("pageerror", errors.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and errors.append(message.text))
        yield page
        assert errors == []


def stop(project, command):
    project.hook("guard", {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}})


def test_empty_states_say_what_to_do_and_the_page_follows_each_change(project, page):
    with serving(project) as url:
        page.goto(url)
        for part, advice in {
            "sessions": "dispatch",
            "tasks": "tasks add",
            "usage": "usage",
            "guard": "guard check",
        }.items():
            expect(page.locator(f"#{part} .empty")).to_contain_text(f"unity {advice}")

        project.write("docs/ROADMAP.md", "- [~] Launch\n")
        project.write("docs/TODO.md", "- [ ] Paint\n  - parent: Launch\n- [x] Sand\n  - parent: Launch\n")
        project.write(".claude/.session-usage.jsonl", usage_line(1, "2026-03-04T12:00:00Z", "Sand", 100, 100, 600, 7))
        store_dispatch(project, "fence", group="garden", cost=1.5, round=2, rounds=5)
        stop(project, "sudo true")
        expect(page.locator(".next")).to_contain_text("Paint")
        expect(page.locator(".milestones li")).to_have_text("Launch 1 of 2")
        expect(page.locator(".column h3")).to_have_text(["Pending 1", "In progress 1", "Done 1"])
        expect(page.locator(".figures dd")).to_have_text(["807", "1", "75% warm"])
        expect(page.locator(".bars li")).to_contain_text("Sand")
        expect(page.locator(".sessions li")).to_have_text("fence succeeded round 2 of 5 · $1.50", use_inner_text=True)
        expect(page.locator(".stops li")).to_contain_text("sudo true")

        project.unity("tasks", "done", "Paint")
        project.unity("tasks", "archive")
        expect(page.locator(".milestones li")).to_have_text("Launch 2 of 2")
    expect(page.locator("#connection")).to_contain_text("Not connected")


@pytest.mark.parametrize("form", ["live", "export"])
def test_text_stays_text_and_nothing_is_fetched_from_elsewhere(project, page, form):
    project.write("docs/TODO.md", f"- [ ] {HTML}\n")
    project.write(".claude/.session-usage.jsonl", usage_line(1, "2026-03-04T12:00:00Z", HTML, 1, 1, 1, 1))
    store_dispatch(project, "odd", HTML, summary=HTML + "\ud800")
    stop(project, f"sudo true # {HTML}")
    project.unity("board", "--export", "board.html")
    assert (project / "board.html").stat().st_mode & 0o077 == 0
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    with serving(project) as url:
        page.goto(url := url if form == "live" else (project / "board.html").as_uri())
        page.get_by_role("link", name="odd").click()
        for place in (".next .big", ".cards li", ".bars li", ".stops code", "#spec", ".halves .text >> nth=0"):
            expect(page.locator(place)).to_contain_text(HTML)
        assert page.locator("img, b").count() == 0 and page.title() == "app · Unity"
    assert all(each.startswith(url.partition("/?")[0]) for each in requested)


def test_it_works_by_keyboard_and_an_update_keeps_the_readers_place(project, page):
    parent = store_dispatch(project, "lead", "Lead the work.", group="b")
    store_dispatch(project, "child", "Do one part.", group="a", parent=parent.session)
    tasks = "".join(f"- [ ] Task {number}\n" for number in range(9))
    project.write("docs/TODO.md", tasks)
    with serving(project) as url:
        page.goto(url)
        for key in ("Tab", "Tab", "Tab", "Tab", "Enter"):
            page.keyboard.press(key)
        expect(page.locator("#spec")).to_have_text("Do one part.")
        expect(page.locator("#session")).to_be_focused()
        for key in ("Tab", "Tab", "Enter"):
            page.keyboard.press(key)
        expect(page.locator("#spec")).to_have_text("Lead the work.")
        expect(page.locator(".command code").last).to_contain_text(f"claude --resume {parent.session}")
        page.keyboard.press("Escape")
        expect(page.locator("aside .name", has_text="lead")).to_be_focused()

        page.get_by_text("5 more").press("Enter")
        project.write("docs/TODO.md", tasks + "- [ ] Newest\n")
        expect(page.get_by_text("Newest")).to_be_visible()
        expect(page.get_by_text("6 more")).to_be_focused()


def test_it_follows_dark_mode_and_fits_a_narrow_screen(project, page):
    project.write("docs/ROADMAP.md", f"- [ ] {'long' * 80}\n")
    project.write(".claude/.session-usage.jsonl", usage_line(1, "2026-03-04T12:00:00Z", "long" * 80, 1, 1, 1, 1))
    store_dispatch(project, "x" * 64, "long" * 80)
    page.set_viewport_size({"width": 340, "height": 700})
    with serving(project) as url:
        page.goto(f"{url}#session=/{'x' * 64}")
        expect(page.locator("#spec")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 340
        expect(page.locator("header")).to_have_css("background-color", "rgb(255, 255, 255)")
        page.emulate_media(color_scheme="dark")
        expect(page.locator("header")).to_have_css("background-color", "rgb(30, 30, 41)")


def test_a_real_dispatch_and_another_hosts_are_shown(project, sandbox, client, api, page, tmp_path_factory):
    require("tmux")
    sandbox.env["TMUX_TMPDIR"] = str(tmp_path_factory.mktemp("tmux"))
    far = Sandbox(sandbox.root / "far")
    (far.bin / "unity").symlink_to(BIN / "unity")
    store_dispatch(far.folder("app"), "afar", "Work over there.")
    store_dispatch(sandbox.folder("other"), "unrelated")
    api.script(say("The fence is painted."))
    with ssh_host(sandbox, far), serving(project, "--host", "box", "--host", "down") as url:
        page.goto(url)
        project.unity("dispatch", "-n", "paint", "-p", "Paint the fence.")
        page.get_by_role("link", name="paint").click()
        expect(page.locator("#session .status")).to_have_text("succeeded")
        expect(page.locator("#messages .assistant")).to_contain_text("The fence is painted.")
        page.get_by_role("link", name="afar").click()
        expect(page.locator("#spec")).to_have_text("Work over there.")
        expect(page.locator(".command code").first).to_contain_text("--host box")
        expect(page.locator("aside .problem")).to_contain_text("down")
        expect(page.locator("aside")).to_contain_text("1 more in other projects")
