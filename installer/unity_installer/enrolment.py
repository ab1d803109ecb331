"""What this machine keeps about a project outside its files. It follows from the project's state, after every run."""

from __future__ import annotations

from unity_installer import user_hooks
from unity_installer.apply.backups import History
from unity_installer.plan.outcomes import Plan
from unity_installer.record import MACHINE
from unity_installer.target import Target


def follow(target: Target, former_id: str = "") -> Plan:
    History(target).list_project((target.claude / MACHINE).exists())
    return user_hooks.follow(target, former_id)
