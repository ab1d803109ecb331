"""What `lint-imports` cannot say about the layout."""

import sys

import grimp

from tests.support.sandbox import CHECKOUT
from unity_core.project import Project
from unity_safety.config import SafetyConfig
from unity_workflow.config import load_config

PACKAGES = [path.name for path in CHECKOUT.glob("*/unity_*")]
# A command holds words, and a word may hold a command.
INTERPRETERS = ("unity_shell.bash.", "unity_shell.powershell.")


def test_no_imports_run_in_a_circle_outside_the_interpreters():
    graph = grimp.build_graph(*PACKAGES, cache_dir=None)
    in_a_circle = {
        module
        for module in graph.modules
        for imported in graph.find_modules_directly_imported_by(module)
        if graph.chain_exists(imported, module)
    }
    assert in_a_circle, "the interpreters' own circles were not seen"
    assert [module for module in in_a_circle if not module.startswith(INTERPRETERS)] == []


def test_safety_works_with_nothing_from_the_workflow(project):
    project.write("drafts/plan.md", "My plan\n")
    script = """
import os, sys
from unity_safety.action import RUN, Action, Actor
from unity_safety.judge import judge
for command in ("sudo true", "git add -f .claude", "rm -r drafts"):
    print(judge(Action(Actor(os.getcwd(), "session-1"), RUN, "Bash", command=command)).decision or "pass")
print([name for name in sys.modules if name.startswith(("unity_workflow", "unity_hooks"))])
"""
    done = project.sandbox.run(sys.executable, "-c", script, cwd=project)
    assert done.stdout.split() == ["deny", "deny", "pass", "[]"]
    (project / "drafts/plan.md").unlink()
    project.unity("undo", "--yes")
    assert project.read("drafts/plan.md") == "My plan\n"


def test_reading_safetys_settings_keeps_the_last_good_ones_of_the_workflow(project):
    project.unity("config", "set", "verify.command", "make check")
    assert SafetyConfig.load(Project(str(project))).get("undo.enabled")
    project.write(".claude/project-config.json", "{ damaged")
    assert SafetyConfig.load(Project(str(project))).get("undo.enabled")
    assert load_config(Project(str(project))).get("verify.command") == "make check"
