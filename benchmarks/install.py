"""Install and update from a local source, against `copier --version`.

Run from the checkout:  python -m benchmarks.install
"""

import itertools
import os
import shutil
import tempfile
from functools import partial

from benchmarks.timing import race, report, run_once
from tests.support.client import CLAUDE
from tests.support.sandbox import BIN, CHECKOUT, Sandbox

BASELINE = "copier --version"


def add_worktrees(project):
    """1 GB in 10,000 files."""
    block = os.urandom(100 * 1024)
    for number in range(10_000):
        project.write(f".claude/worktrees/live/{number // 100}/{number}", block)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sandbox = Sandbox(scratch)
        (sandbox.bin / "claude").symlink_to(CLAUDE)  # An install asks it for its version.
        source = sandbox.repository("source")
        for name in ("template", "core", "hooks"):
            shutil.copytree(CHECKOUT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
        source.commit()
        source.git("branch", "other")
        source.write("template/.claude/NEW.md", "New.\n")
        source.commit()
        sandbox.env["UNITY_REPO_URL"] = str(source)
        plain, heavy = sandbox.repository("plain"), sandbox.repository("heavy")
        add_worktrees(heavy)
        os.sync()
        for project in (plain, heavy):
            project.unity("install")
        serial = itertools.count()

        def unity(project, *arguments):
            return run_once([BIN / "unity", *arguments], cwd=project, env=sandbox.env)

        def update_with_a_change(project):
            project.unity("update", "other")
            return unity(project, "update")

        contenders = {
            BASELINE: partial(run_once, [BIN / "copier", "--version"], env=sandbox.env),
            "update, nothing to do": partial(unity, plain, "update"),
            "update, nothing to do, 1 GB of worktrees": partial(unity, heavy, "update"),
            "update with a change": partial(update_with_a_change, plain),
            "update with a change, 1 GB of worktrees": partial(update_with_a_change, heavy),
            "fresh install": lambda: unity(sandbox.repository(f"fresh-{next(serial)}"), "install"),
        }
        report(race(contenders, rounds=10), BASELINE)
