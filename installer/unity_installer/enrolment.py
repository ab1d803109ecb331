"""What this machine keeps about a project outside its files. It follows from the project's state, after every run."""

import os

from unity_core.errors import UnityError
from unity_core.parts import WORKFLOW
from unity_core.project import MACHINE
from unity_installer import user_hooks
from unity_installer.apply.backups import History
from unity_installer.plan.outcomes import Plan, Treatment
from unity_installer.target import Target
from unity_installer.tool import environment
from unity_workflow import memory
from unity_workflow.ledger import inherited, merge_driver


def follow(target: Target, former_id: str = "") -> Plan:
    """`former_id` is the one under which the user's hooks knew the project before the run."""
    History(target).list_project(_is_wired(target))
    return user_hooks.follow(target, former_id)


def follow_ledger(target: Target, plan: Plan, *, first: bool = False) -> None:
    """Apart from the rest, since it starts git, which an update with nothing to do can spare itself."""
    try:
        if not _is_wired(target) or WORKFLOW not in target.project.parts:
            merge_driver.unregister(target.project)
            return
        merge_driver.register(target.project, str(environment.program("unity")))
        if first:
            inherited.record(target.project)
    except (UnityError, OSError) as error:
        plan.tell("the ledger's set-up in git", Treatment.SKIPPED, str(error).splitlines()[0])


def follow_memory(target: Target, plan: Plan) -> None:
    """Where Unity seeded the memory, a note follows the template that the run changed, unless it was edited."""
    project, folder = target.project, f".claude/{memory.TEMPLATES}/"
    names = [change.path.removeprefix(folder) for change in plan.changes if change.path.startswith(folder)]
    # A teammate gets the removal of the templates from git, so no run of theirs changes those.
    if not ((names or WORKFLOW not in project.parts) and _is_wired(target) and is_seeded(target)):
        return
    try:
        if WORKFLOW not in project.parts:
            for name in memory.unseed(project):
                plan.tell(f"the memory note {name}", Treatment.REMOVED)
            return
        for name in names:
            if {memory.MISSING, memory.OUTDATED} & set(memory.sync(project, name).values()):
                plan.tell(f"the memory note {name}", Treatment.UPDATED)
    except (UnityError, OSError) as error:
        plan.tell("the memory notes", Treatment.SKIPPED, str(error).splitlines()[0])


def is_seeded(target: Target) -> bool:
    return os.path.exists(os.path.join(memory.memory_folder(target.project), memory.SYNCED))


def _is_wired(target: Target) -> bool:
    return (target.claude / MACHINE).exists()
