"""An action does what its form showed, and its outcome outlasts the page."""

from functools import partial

import pytest
from playwright.sync_api import expect

from tests.support import forges
from tests.support.board import serving
from tests.support.dispatcher import finished_dispatch
from tests.support.sandbox import wait_for


@pytest.fixture
def finished(project, monkeypatch):
    monkeypatch.setenv("HOME", str(project.sandbox.home))
    return partial(finished_dispatch, project, project=str(project))


def held_check(project):
    """It runs until the test writes the exit code to the file that this gives."""
    verdict = project.sandbox.home / "verdict"
    project.write(".git/info/exclude", project.read(".git/info/exclude") + "\n.env\n")
    env = project.write(".env", "DB_PASSWORD=correct-horse-9\n")
    command = f"until [ -s {verdict} ]; do sleep 0.05; done; echo Still bare; cat {env}; exit $(cat {verdict})"
    project.unity("config", "set", "verify.command", command)
    return verdict


def button(place, name):
    return place.get_by_role("button", name=name)


def test_a_slow_check_loses_no_click_and_no_draft(project, page):
    project.write("docs/TODO.md", "".join(f"- [ ] {text}\n" for text in ("Paint", "Sand", "Oil", "Wax", "Dust", "Mop")))
    verdict = held_check(project)
    with serving(project) as board:
        page.goto(board.url)
        dialog, tasks = page.locator("dialog[open]"), page.locator(".columns")
        button(tasks, "Paint").click()
        page.keyboard.press("Control+Enter")
        button(dialog, "Mark done").click()
        expect(button(tasks, "Paint")).to_contain_text("Checking and closing")
        page.keyboard.press("Escape")
        button(tasks, "Sand").click()
        button(dialog, "Start").click()
        expect(page.locator(".in_progress .card")).to_have_text("Sand")
        expect(button(tasks, "Sand")).to_be_focused()

        for task in ("Oil", "Wax"):
            button(tasks, task).click()
            button(dialog, "Block").click()
            dialog.get_by_label("What it waits for").fill(f"More {task}")
            page.keyboard.press("Escape")
        page.reload()
        button(tasks, "Oil").click()
        button(dialog, "Block").click()
        expect(dialog.get_by_label("What it waits for")).to_have_value("More Oil")
        page.keyboard.press("Control+Enter")
        expect(page.locator(".card .blocked")).to_have_text("Blocked: More Oil")

        button(page, "Add a task").click()
        dialog.get_by_label("Task", exact=True).fill("Rest")
        page.keyboard.press("Enter")
        expect(button(tasks, "Rest")).to_be_in_viewport()
        button(page, "Add a task").click()
        expect(dialog.get_by_label("Task", exact=True)).to_have_value("")

        verdict.write_text("1")
        other = page.context.new_page()
        other.goto(board.origin)
        for tab in (other, page):
            expect(tab.locator(".notice.failed")).to_contain_text("Still bare\nDB_PASSWORD=[secret]")
        verdict.write_text("0")
        project.unity("tasks", "done", "Paint")
        expect(other.locator(".notice.failed, .outcome")).to_have_count(0)


def test_a_merge_takes_only_what_was_shown_and_its_failure_stays(project, finished, page):
    project.git("branch", "other")
    work = finished("paint", {"fence.txt": "green\n"})
    verdict, start = held_check(project), project.git("rev-parse", "HEAD")
    with serving(project) as board:
        page.goto(f"{board.url}#session=/paint")
        dialog, panel = page.locator("dialog[open]"), page.locator("#session")
        button(panel, "Merge…").click()
        expect(dialog.locator("h2")).to_have_text("Merge paint into main?")
        project.git("switch", "-q", "other")
        button(dialog, "Merge").click()
        expect(dialog.locator(".problem")).to_contain_text("now on other, not on main")
        expect(dialog.locator("h2")).to_have_text("Merge paint into other?")
        work.commit("Unseen")
        button(dialog, "Merge").click()
        expect(dialog.locator(".problem")).to_contain_text("changed since you looked")

        button(dialog, "Merge").click()
        expect(panel.locator(".notice.running")).to_contain_text("running")
        page.reload()
        verdict.write_text("1")
        expect(panel.locator(".notice.failed")).to_contain_text("Still bare")
        expect(page.locator(".sessions .outcome")).to_have_text("paint was not merged")
        assert project.git("rev-parse", "main", "other").split() == [start, start]

        verdict.write_text("0")
        project.unity("dispatch", "merge", "paint")
        expect(page.locator(".sessions li")).to_contain_text("merged into other")
        expect(page.locator(".notice")).to_have_count(0)


def test_work_that_landed_without_unity_is_not_offered_again(project, finished, page):
    for name in ("merged", "picked", "squashed", "waiting"):
        finished(name, {f"{name}.txt": "one\n", f"{name}.md": "two\n"}, group=name)
    with serving(project) as board:
        page.goto(board.url)
        facts = page.locator(".sessions li p")
        expect(facts).to_have_text(["2 commits to merge"] * 4)
        project.git("merge", "-q", "worktree-merged")
        project.git("cherry-pick", "worktree-picked~")
        project.git("merge", "-q", "--squash", "worktree-squashed")
        project.commit("All at once")
        project.write("squashed.txt", "and later\n")
        project.commit()
        expect(facts).to_have_text(["already on main", "1 commit to merge", "already on main", "2 commits to merge"])


def test_a_pull_request_is_opened_and_its_address_stays_on_the_dispatch(project, sandbox, finished, page):
    bare = sandbox.folder("remote.git")
    bare.git("init", "-q", "--bare")
    project.git("remote", "add", "origin", bare)
    project.git("push", "-q", "origin", "main")
    finished("paint", {"fence.txt": "green\n"})
    with forges.hosted("gh", project, bare) as forge, serving(project) as board:
        page.goto(f"{board.url}#session=/paint")
        button(page, "Pull request").click()
        page.get_by_label("As a draft").check()
        button(page, "Push and open it").click()
        expect(page.locator("#pull-request a")).to_have_attribute("href", "https://forge.example/team/app/1")
        assert [(pull["head"], pull["base"], pull["draft"]) for pull in forge.pulls] == [
            ("worktree-paint", "main", True)
        ]


def test_each_undo_button_says_what_it_does(project, page):
    names = ["notes.txt", "plans.txt"]
    for name in names:
        project.write(name, "Only here\n")
    project.write(".env", "DB_PASSWORD=correct-horse-9\n")
    call = {"tool_name": "Bash", "tool_input": {"command": "rm *.txt # correct-horse-9"}}
    project.hook("guard", {"hook_event_name": "PreToolUse"} | call)
    for name in names:
        (project / name).unlink()
    with serving(project) as board:
        page.goto(board.url)
        dialog, rows = page.locator("dialog[open]"), page.locator(".losses li")
        expect(rows).to_contain_text("in the main checkout")
        expect(rows.locator("code")).to_have_text("rm *.txt # [secret]")
        button(rows, "Undo…").click()
        expect(dialog.locator(".primary")).to_have_text("Bring back 2 items")
        project.unity("undo", "--path", "plans.txt", "--yes")
        button(dialog, "Bring back 2 items").click()
        expect(dialog.locator(".problem")).to_contain_text("changed since you looked")
        expect(dialog.locator("pre")).not_to_contain_text("plans.txt")
        assert not (project / "notes.txt").exists()
        button(dialog, "Bring back 1 item").click()
        expect(rows.last.locator(".status")).to_have_text("undone")
        assert project.read("notes.txt") == "Only here\n"

        expect(rows).to_have_count(3)
        button(rows.first, "Take back…").click()
        button(dialog, "Remove 1 item").click()
        wait_for(lambda: not (project / "notes.txt").exists())


def test_a_card_that_has_changed_is_not_dispatched_and_merged_work_outlasts_its_record(project, finished, page):
    sand, paint = (project.unity_json("tasks", "add", text)["id"] for text in ("Sand", "Paint"))
    project.commit()
    finished("job", {"a.txt": "a"}, task=sand)
    project.unity("dispatch", "merge", "job")
    project.unity("dispatch", "clean", "job")
    with serving(project) as board:
        page.goto(board.url)
        expect(page.locator(".card", has_text="Sand")).to_contain_text("landed")
        page.locator(".card", has_text="Paint").click()
        dialog = page.locator("dialog[open]")
        button(dialog, "Dispatch").click()
        project.unity("tasks", "block", paint, "No paint")
        button(dialog, "Start").click()
        expect(dialog.locator(".problem")).to_contain_text("has changed since you looked")
