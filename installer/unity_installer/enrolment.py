"""What this machine keeps about a project outside its files. It follows from the project's state, after every run."""

from __future__ import annotations

from unity_core.errors import UnityError
from unity_core.ledger import inherited, merge_driver
from unity_installer import user_hooks
from unity_installer.apply.backups import History
from unity_installer.plan.outcomes import Action, Plan
from unity_installer.record import MACHINE
from unity_installer.target import Target
from unity_installer.tool import environment


def follow(target: Target, former_id: str = "") -> Plan:
    """`former_id` is the one under which the user's hooks knew the project before the run."""
    History(target).list_project(_is_wired(target))
    return user_hooks.follow(target, former_id)


def follow_ledger(target: Target, plan: Plan, *, first: bool = False) -> None:
    """Apart from the rest, since it starts git, which an update with nothing to do can spare itself."""
    try:
        if not _is_wired(target):
            merge_driver.unregister(target.project)
            return
        merge_driver.register(target.project, str(environment.program("unity")))
        if first:
            inherited.record(target.project)
    except (UnityError, OSError) as error:
        plan.tell("the ledger's set-up in git", Action.SKIPPED, str(error).splitlines()[0])


def _is_wired(target: Target) -> bool:
    return (target.claude / MACHINE).exists()
