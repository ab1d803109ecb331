"""The board with 1,000 dispatches, 5,000 tasks and 100,000 usage lines, against an empty one.

Run from the checkout:  python -m benchmarks.board
"""

import tempfile
import time
from datetime import datetime, timedelta

from tests.support.board import chromium, serving, store_dispatch, usage_line
from tests.support.sandbox import Sandbox

ROUNDS = 5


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
    page = browser.new_page()
    started = time.perf_counter()
    with serving(project) as url:
        page.goto(url)
        shown = time.perf_counter()
        page.wait_for_function("() => document.querySelector('#usage :is(.figures, .empty)')")
        loaded = time.perf_counter()
        project.write("docs/DECOMPOSED.md", f"- [~] Step {loaded}\n")
        with open(project / ".claude/.session-usage.jsonl", "a") as file:
            file.write(usage_line(time.time_ns(), "2026-03-11T12:00:00Z", "Step", 1, 1, 1, 1))
        while f"Step {loaded}" not in page.inner_text("#tasks"):
            time.sleep(0.02)
        updated = time.perf_counter()
    page.close()
    return shown - started, loaded - started, updated - loaded


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        projects = {name: Sandbox(f"{scratch}/{name}").repository() for name in ("empty", "large")}
        for project in projects.values():
            project.unity("install")
        fill(projects["large"])
        taken = {name: [] for name in projects}
        for _ in range(ROUNDS):
            for name, project in projects.items():
                taken[name].append(measure(project, browser))
        for index, label in enumerate(("command to page", "command to page with charts", "change to updated page")):
            worst = {name: max(sample[index] for sample in samples) for name, samples in taken.items()}
            ratio = worst["large"] / worst["empty"]
            print(
                f"{label}, worst of {ROUNDS}: empty {worst['empty']:.2f} s, large {worst['large']:.2f} s, {ratio:.1f} x"
            )
