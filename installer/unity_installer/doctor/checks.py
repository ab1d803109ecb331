"""`unity doctor`: each check gives problems, and each problem names its fix."""

import os
import shlex
import subprocess
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from unity_core import git, journal
from unity_core.claude import program
from unity_core.claude.handlers import hook_name
from unity_core.claude.settings import own_files
from unity_core.errors import UnityError
from unity_core.project import CONFIG, HOOK_FAILURES
from unity_core.wording import listed
from unity_installer import enrolment, user_hooks
from unity_installer.apply.backups import History
from unity_installer.apply.changes import Change, Kind, is_mine
from unity_installer.blobs import read_blob
from unity_installer.clients import in_force as other_agents
from unity_installer.doctor import client_settings, in_force, shadows
from unity_installer.doctor.guard_probe import FORBIDDEN, fire
from unity_installer.doctor.problem import Problem
from unity_installer.original import migration
from unity_installer.plan import locating, settings
from unity_installer.plan.framework import plan_install
from unity_installer.plan.ignoring import ROOT_FILE, backstop, private_patterns
from unity_installer.plan.outcomes import Treatment
from unity_installer.record import LOCAL_SETTINGS, load_record
from unity_installer.target import Target, nearest_existing
from unity_safety.undo.checkpoints import checkpoint, store
from unity_workflow import memory, notify
from unity_workflow.config import load_config
from unity_workflow.ledger.model import Ledger

REPAIR = "unity update"
GUARD_HANDLERS = ("guard", "guard --user")


def examine(target: Target) -> dict[str, list[Problem]]:
    results = {}
    for name, check in CHECKS.items():
        try:
            results[name] = list(check(target))
        except UnityError as error:
            results[name] = [Problem(error.problem, error.fix or "Fix that file.")]
        except OSError as error:
            results[name] = [Problem(str(error), "Make that path readable.")]
    return results


def _git(target: Target) -> Iterator[Problem]:
    if git.run(str(target.checkout or Path.home()), "rev-parse" if target.checkout else "--version") is None:
        yield Problem("git does not work here.", "Run `git status` to see why.")


def _client(target: Target) -> Iterator[Problem]:
    if not (found := program.version()):
        yield Problem("`claude` is not on PATH, so its version is unknown.", "Install Claude Code, or add it to PATH.")
    elif problem := program.too_old(found):
        yield Problem(problem, "claude update")


def _record(target: Target) -> Iterator[Problem]:
    if History(target).interrupted:
        yield Problem("A run of Unity was interrupted.", REPAIR)
    if branch := target.project.laws_branch:
        problem = (
            f"This branch is older than Unity. The LAWs and settings of {branch} hold, without the slash commands."
        )
        yield Problem(problem, f"None is needed. For the commands too:  git merge {branch}", failing=False)
        return
    target.project.require_team_files()
    if not (record := load_record(target.claude)):
        yield Problem("Unity is not installed here.", "unity install (after a wipe, `unity rollback` first)")
        return
    plan = plan_install(target, record.template)
    plan.extend(user_hooks.preview_installed(target, record.template))
    # In a team, `unity install` mends this machine's files without moving everyone to a newer template.
    machines_own = (f".claude/{LOCAL_SETTINGS}", backstop(target).path) if record.template.shared else ()
    for change in plan.changes:
        if change.kind is not Kind.RECORD and not is_mine(change.path) and not _only_moves_hooks(change):
            fix = "unity install" if change.path in machines_own else REPAIR
            problem = f"{change.path} is {'out of step with the record' if change.before else 'missing'}."
            # The backstop hides the same files, and "ignore rule" fails if git can see a private one.
            yield Problem(problem, fix, failing=change.path != ROOT_FILE)
    for outcome in plan.outcomes:
        if outcome.action is Treatment.SKIPPED and not target.tracks(outcome.path):
            yield Problem(f"{outcome.path} is not installed: {outcome.detail}.", f"Move that aside, then: {REPAIR}")


def _only_moves_hooks(change: Change) -> bool:
    """Those of another machine's install find the tool here too. The check of the guard tries that."""
    if not change.path.endswith(LOCAL_SETTINGS):
        return False
    before, after = (settings.entries(settings.parse(blob, change.path)) for blob in (change.before, change.after))
    return locating.without_places(before) == locating.without_places(after)


def _original_template(target: Target) -> Iterator[Problem]:
    waiting = migration.plan_migration(target, load_record(target.claude))
    if waiting.plan.changes:
        yield Problem(waiting.held_back, waiting.remedy)


def _leftovers(target: Target) -> Iterator[Problem]:
    for path in filter(is_mine, target.walk()):
        yield Problem(f"{path} holds your version of a file.", "Carry over what you need, then delete it.")


def _ignore_rule(target: Target) -> Iterator[Problem]:
    if not target.claude_checkout or not target.claude.exists():
        return
    record = load_record(target.claude)
    is_shared = record.template.shared if record else bool(target.project.laws_branch)
    private = [
        f":(glob)**/{pattern}" if pattern.startswith("*") else pattern
        for pattern in private_patterns(is_shared)
        if pattern != ".gitignore"
    ]

    def listed(*options: str) -> list[str]:
        return (git.run(str(target.claude), "ls-files", "-z", *options, "--", *private) or "").split("\0")[:-1][:10]

    for name in listed("--cached"):
        untrack = f"git -C .claude rm --cached {shlex.quote(name)}"
        # Teams commit these two on purpose, and Unity writes nothing private into a tracked one.
        yield Problem(
            f"git tracks the private file .claude/{name}.", untrack, failing=name not in (LOCAL_SETTINGS, CONFIG)
        )
    for name in listed("--others", "--exclude-standard"):
        yield Problem(f"git does not ignore the private file .claude/{name}.", REPAIR)


def _memory(target: Target) -> Iterator[Problem]:
    if target.project.installed and (drifted := memory.drift(target.project)):
        # An install leaves alone a memory that has notes of its own, and no hook or LAW depends on these.
        problem = f"Memory differs from memory-templates/: {', '.join(drifted)}"
        yield Problem(problem, "unity memory sync", failing=enrolment.is_seeded(target))


def _ledger(target: Target) -> Iterator[Problem]:
    ledger = Ledger.of(target.project)
    for problem in ledger.problems:
        yield Problem(problem, "Correct it in that file.", failing=problem not in ledger.remarks)


def _guard(target: Target) -> Iterator[Problem]:
    """Run the handler just as the settings name it."""
    path = client_settings.wiring_file(target.project, own_files(target.project)).path
    wired = settings.parse(read_blob(Path(path)), path)
    handlers = [value for value in settings.entries(wired).values() if hook_name(value) in GUARD_HANDLERS]
    if not handlers:
        yield Problem("The guard is not wired into this project.", "unity install")
        return
    command = handlers[0]["command"]
    handler = [command, *handlers[0]["args"]] if "args" in handlers[0] else ["sh", "-c", command]
    try:
        ran = fire(handler, str(target.root), FORBIDDEN, timeout=30)
        answer = ran.stdout
    except (OSError, subprocess.TimeoutExpired) as error:
        yield Problem(f"The guard does not run, so Claude Code refuses every shell command: {error}", "unity install")
        return
    if locating.ABSENT.encode() in answer or not (answer or ran.returncode == 0):
        yield Problem("The guard does not run, since the hooks cannot start unity-hook.", "unity install")
    elif b'"deny"' not in answer:
        config = load_config(target.project)
        chosen = [key for key in config.options if key.startswith("guard.") and config.chosen(key) is not None]
        fix = f"Review {', '.join(chosen)} in `unity config list`." if chosen else "Run install-globally again."
        yield Problem(f"The guard did not stop `{FORBIDDEN}`.", fix)


def _undo(target: Target) -> Iterator[Problem]:
    folder = nearest_existing(Path(store.home()))
    if not os.access(folder, os.W_OK):
        yield Problem(
            f"{folder} cannot be written, so nothing can be saved for `unity undo`.", "Make it yours to write."
        )
    checkpoints = store.Store(str(target.root))
    if damaged := checkpoint.damaged(checkpoints):
        yield Problem(
            f"Undo cannot read all of these checkpoints: {listed(list(map(str, damaged)), 10)}.",
            f"`unity undo ID` brings back what it still can. Then delete ID.json and ID.entries in"
            f" {checkpoints.path(checkpoint.FOLDER)}.",
        )


def undo_size(target: Target) -> str:
    limit = load_config(target.project).get("undo.max_megabytes")
    return f"{store.size(str(target.root)) / store.MEGABYTE:,.1f} of {limit:,} MB used"


def _hook_failures(target: Target) -> Iterator[Problem]:
    path = target.project.path(HOOK_FAILURES)
    since = (datetime.now(UTC) - timedelta(days=1)).isoformat()
    latest = {entry.get("step"): entry for entry in journal.read_log(path) if str(entry.get("time")) >= since}
    for step, entry in latest.items():
        yield Problem(
            f"The {step} hook failed at {entry['time']}: {entry.get('error')}", f"See {path}; then delete it."
        )


def _notifications(target: Target) -> Iterator[Problem]:
    if failure := notify.last_failure():
        yield Problem(failure, "Try the address again with `unity notify URL`, or: unity notify --off", failing=False)


CHECKS: dict[str, Callable[[Target], Iterator[Problem]]] = {
    "git": _git,
    "client": _client,
    "settings": in_force.settings,
    "commands": shadows.problems,
    "user details": in_force.user_details,
    "record": _record,
    "original template": _original_template,
    "leftover .mine files": _leftovers,
    "ignore rule": _ignore_rule,
    "memory": _memory,
    "ledger": _ledger,
    "guard": _guard,
    "other agents": other_agents.in_project,
    "undo": _undo,
    "hook failures": _hook_failures,
    "notifications": _notifications,
}
# What a check says of itself even when all is well.
DETAILS = {"undo": undo_size}
