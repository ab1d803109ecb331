"""Install and update from a local source, against `copier --version`; then `update --all` against one update.

Run from the checkout:  python -m benchmarks.install [FOLDER/node_modules/.bin/get-shit-done-cc]
"""

import itertools
import os
import shutil
import sys
import tempfile
from functools import partial

from benchmarks.timing import race, report, run_once
from tests.support.client import CLAUDE
from tests.support.sandbox import BIN, CHECKOUT, Sandbox

BASELINE = "copier --version"
ONE_UPDATE = "one update to a new template"
PROJECTS = 20
serial = itertools.count()


def machine(folder):
    """A scratch home, and a source with this checkout's template in it."""
    sandbox = Sandbox(folder)
    (sandbox.bin / "claude").symlink_to(CLAUDE)  # An install asks it for its version.
    source = sandbox.repository("source")
    for name in ("template", "core", "shell", "safety", "workflow", "hooks"):
        shutil.copytree(CHECKOUT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    source.commit()
    sandbox.env["UNITY_REPO_URL"] = str(source)
    return sandbox, source


def change(source):
    source.write("template/.claude/NEW.md", f"Version {next(serial)}.\n")
    source.commit()


def unity(project, *arguments):
    return run_once([BIN / "unity", *arguments], cwd=project, env=project.sandbox.env)


def add_worktrees(project):
    """1 GB in 10,000 files."""
    block = os.urandom(100 * 1024)
    for number in range(10_000):
        project.write(f".claude/worktrees/live/{number // 100}/{number}", block)


def lived_in(sandbox, name):
    """With commands, hooks and approvals of its own, unlike those of any other project."""
    project = sandbox.repository(name)
    lint = {"type": "command", "command": f"make lint-{name}", "timeout": 30}
    hooks = {"PostToolUse": [{"matcher": "Edit|Write", "hooks": [lint]}]}
    project.write(".gitignore", "node_modules/\n.env\n")
    project.write(".claude/commands/ship.md", "Tag and publish.\n")
    project.write(
        ".claude/settings.json", {"env": {"APP": name}, "permissions": {"deny": ["Read(.env)"]}, "hooks": hooks}
    )
    project.commit()
    approvals = {"permissions": {"allow": [f"Bash(make {name})"]}, "enabledMcpjsonServers": ["database"]}
    project.write(".claude/settings.local.json", approvals)
    return project


def one_project(folder):
    sandbox, source = machine(folder)
    source.git("branch", "other")
    change(source)
    plain, heavy = sandbox.repository("plain"), sandbox.repository("heavy")
    add_worktrees(heavy)
    os.sync()
    for project in (plain, heavy):
        project.unity("install")

    def update_with_a_change(project):
        project.unity("update", "other")
        return unity(project, "update")

    def install(make_project=Sandbox.repository):
        return unity(make_project(sandbox, f"fresh-{next(serial)}"), "install")

    def first_install():
        shutil.rmtree(sandbox.home / ".cache/unity-workflow/templates")
        return install()

    contenders = {
        BASELINE: partial(run_once, [BIN / "copier", "--version"], env=sandbox.env),
        "install, never rendered here": first_install,
        "install, rendered before": install,
        "install, rendered before, lived-in project": partial(install, lived_in),
        "update, nothing to do": partial(unity, plain, "update"),
        "update, nothing to do, 1 GB of worktrees": partial(unity, heavy, "update"),
        "update with a change, rendered before": partial(update_with_a_change, plain),
        "the same, 1 GB of worktrees": partial(update_with_a_change, heavy),
    }
    if len(sys.argv) > 1:
        command = [shutil.which("node"), os.path.realpath(sys.argv[1]), "--claude", "--local"]
        reinstall = partial(run_once, command, cwd=sandbox.repository("peer"), env=sandbox.env)
        reinstall()
        contenders["get-shit-done's reinstall"] = reinstall
    report(race(contenders, rounds=5), BASELINE)


def many_projects(folder):
    sandbox, source = machine(folder)
    projects = [lived_in(sandbox, f"app-{number}") for number in range(PROJECTS)]
    for project in projects:
        project.unity("install")

    def after_a_change(*arguments):
        change(source)
        return unity(projects[0], "update", *arguments)

    contenders = {
        ONE_UPDATE: after_a_change,
        f"update --all, {PROJECTS} projects": partial(after_a_change, "--all"),
        "update --all, nothing to do": partial(unity, projects[0], "update", "--all"),
        "projects": partial(unity, projects[0], "projects"),
    }
    report(race(contenders, rounds=3), ONE_UPDATE)


if __name__ == "__main__":
    for benchmark in (one_project, many_projects):
        with tempfile.TemporaryDirectory() as scratch:
            benchmark(scratch)
