"""The board with 1,000 dispatches, 5,000 tasks and 100,000 usage lines against an empty one, and its terminal's echo.

Run from the checkout:  python -m benchmarks.board
"""

import statistics
import string
import tempfile
import time
from datetime import datetime, timedelta

from tests.support.api import ScriptedApi
from tests.support.board import chromium, own_tmux, serving, store_dispatch, usage_line, with_npm
from tests.support.client import Client
from tests.support.sandbox import Sandbox

ROUNDS = 3
# Milliseconds from each key going down to the screen showing all that was typed.
TIME_ECHOES = """rows => {
    window.echoes = [];
    let typed = "", pressed;
    addEventListener("keydown", (event) => { typed += event.key; pressed = performance.now(); }, true);
    new MutationObserver(() => {
        if (echoes.length < typed.length && rows.textContent.includes(typed)) echoes.push(performance.now() - pressed);
    }).observe(rows, {childList: true, subtree: true});
}"""


def fill(project):
    for number in range(1000):
        store_dispatch(project, f"task-{number}", group=f"group-{number % 10}", cost=0.42, summary="Done. " * 90)
    project.write("docs/ROADMAP.md", "".join(f"- [ ] Milestone {number}\n" for number in range(50)))
    tasks = (f"- [{' ~x'[n % 3]}] Task {n} of the plan\n  - parent: Milestone {n % 50}\n" for n in range(4950))
    project.write("docs/TODO.md", "".join(tasks))
    times = (datetime(2026, 1, 1) + timedelta(minutes=number) for number in range(100_000))
    lines = (
        usage_line(n, f"{at.isoformat()}Z", f"Task {n // 100}", 12, 900, 40_000, 300) for n, at in enumerate(times)
    )
    project.write(".claude/.session-usage.jsonl", "".join(lines))


def measure(project, browser):
    """Seconds from the command to the page and to its charts, and from a change of tasks and usage to seeing it."""
    (project / ".claude/.unity-state/usage.cache").unlink(missing_ok=True)
    page = browser.new_page()
    time.sleep(1)  # A new window keeps the browser busy for a moment, whatever it is to show.
    started = time.perf_counter()
    with serving(project) as board:
        page.goto(board.url)
        page.wait_for_selector("#tasks h2")
        shown = time.perf_counter()
        page.wait_for_function("() => document.querySelector('#usage :is(.figures, .empty)')")
        loaded = time.perf_counter()
        project.write("docs/DECOMPOSED.md", f"- [~] Step {loaded}\n")
        with open(project / ".claude/.session-usage.jsonl", "a") as file:
            file.write(usage_line(time.time_ns(), "2026-03-11T12:00:00Z", "Step", 1, 1, 1, 1))
        page.wait_for_function(
            "step => document.querySelector('.next')?.textContent.includes(step)", arg=f"Step {loaded}"
        )
        updated = time.perf_counter()
    page.close()
    return shown - started, loaded - started, updated - loaded


def median_echo(project, browser):
    """Through the page, the board, tmux and the real client, and back."""
    api = ScriptedApi()
    Client(project.sandbox, api).trust(project)
    page = browser.new_page()
    with own_tmux(project.sandbox), serving(project, env=with_npm(project.sandbox)) as board:
        project.unity("dispatch", "-n", "echo", "-p", "Wait.", "--interactive")
        page.goto(f"{board.url}#session=/echo&tab=terminal")
        page.wait_for_selector("[data-waiting]")
        rows = page.frame_locator("iframe").locator(".xterm-rows", has_text="done")
        rows.evaluate(TIME_ECHOES, timeout=120_000)
        frame = page.frames[-1]
        for number, key in enumerate("7" + string.ascii_lowercase * 2):
            page.keyboard.press(key)
            frame.wait_for_function("number => echoes.length > number", arg=number)
            time.sleep(0.05)
        echoes = frame.evaluate("echoes")
    page.close()
    api.close()
    return statistics.median(echoes)


def main():
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        projects = {name: Sandbox(f"{scratch}/{name}").repository() for name in ("empty", "large")}
        for project in projects.values():
            project.unity("install")
        fill(projects["large"])
        measure(projects["empty"], browser)  # A browser's first page is slow, whatever it shows.
        taken = {name: [] for name in projects}
        for _ in range(ROUNDS):
            for name, project in projects.items():
                taken[name].append(measure(project, browser))
        labels = (
            "command to page (the limit is 2 s)",
            "command to page with charts, uncached",
            "change to updated page",
        )
        for index, label in enumerate(labels):
            empty, large = (max(sample[index] for sample in samples) for samples in taken.values())
            print(f"{label}, worst of {ROUNDS}: empty {empty:.2f} s, large {large:.2f} s, {large / empty:.1f} x")
        empty, large = (median_echo(project, browser) for project in projects.values())
        print(f"median echo (the limit is 50 ms): empty {empty:.0f} ms, large {large:.0f} ms, {large / empty:.1f} x")


if __name__ == "__main__":
    main()
