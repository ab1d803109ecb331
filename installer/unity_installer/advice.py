"""What a run tells the user, besides what happened to each file."""

import functools
import shlex
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from unity_core.claude import program
from unity_core.claude.settings import user_path
from unity_core.project import CONFIG, OWN_LAWS, RECORD
from unity_core.projects import USER_HOOKS_ID
from unity_core.wording import listed
from unity_installer.doctor import in_force
from unity_installer.original import migration as original
from unity_installer.original.choices import GIT_FLOW_KEYS
from unity_installer.original.migration import Migration
from unity_installer.plan import ignore_rules, settings, wiring
from unity_installer.record import LOCAL_SETTINGS, SETTINGS, Template, load_record
from unity_installer.request import InstallRequest, Result
from unity_installer.source import hook_code
from unity_installer.source.choosing import Chosen
from unity_installer.source.location import Source
from unity_installer.target import Target
from unity_installer.tool import environment
from unity_workflow import memory
from unity_workflow.config import load_config

PRIVACY_IS_ON = (
    "Privacy is on: no telemetry, error reports, surveys, /feedback or attribution in commits.\n"
    "  Side effects: no auto-update and no Remote Control in this project.\n"
    "  Switch it off with:  unity config set privacy false"
)


def advise(request: InstallRequest, chosen: Chosen, result: Result) -> None:
    target, template = result.target, result.template
    result.notes += _on_moves(result.previous, template)
    # A team's recorded commit may be older than the tool; only the source can say that there is something newer.
    if chosen.source and hook_code.is_newer(template.tool):
        result.warnings.append(
            f"The source has newer hooks than this tool. Get them with:  {upgrade_command(template)}"
        )
    if result.plan.changes or request.command == "install":
        result.notes += _on_setup(result, request.dry_run)
        if problem := _client_too_old():
            result.warnings.append(f"{problem} Renew it with:  claude update")
        if template.shared and not request.dry_run:
            result.warnings += _on_hidden_team_files(target, template)
    # Before a real migration, the old template's skills and settings are bound to be in the way.
    if not (request.dry_run and result.migrates):
        result.warnings += not_in_force(target)


def not_in_force(target: Target) -> list[str]:
    warnings = in_force.warnings(target)
    waiting = original.plan_migration(target, load_record(target.claude))
    if not waiting.plan.changes:
        return warnings
    # The migration is the one remedy for whatever names these.
    old = [*(f"git_flow.{key} " for key in GIT_FLOW_KEYS), *(str(target.root / path) for path in waiting.retired)]
    cause = f"{waiting.held_back}\n  Move over with:  {waiting.remedy}"
    return [cause, *(warning for warning in warnings if not any(name in warning for name in old))]


@functools.cache
def _client_too_old() -> str | None:
    return program.too_old(program.version())


def upgrade_command(wanted: Template) -> str:
    words = ["unity", "upgrade"]
    if wanted.ref and wanted.ref not in ("main", "HEAD"):
        words.append(wanted.ref)
    remembered = environment.load_tool().get("source")
    if wanted.source and not (remembered and Source(remembered).name == wanted.source):
        words += ["--source", wanted.source]
    return shlex.join(words)


def on_migration(target: Target, migration: Migration, backup: Path, untracked: list[str]) -> str:
    lines = [f"The original template is retired. Its files are kept in {backup}; `unity rollback` restores it all."]
    if ".claude/CLAUDE.md" in migration.retired:
        lines.append("If you had added instructions to its CLAUDE.md, copy them from there into a new one.")
    notes = Path(memory.memory_folder(target.project))
    if any(notes.glob("feedback_*.md")):
        lines.append(f"The feedback_*.md notes that you wrote or edited stay in the model's memory: {notes}")
    if personal := [path for path in untracked if path not in migration.retired]:
        lines.append(f"These are personal, so they stay but git no longer tracks them: {', '.join(personal)}")
    if migration.tracked:
        lines.append("Commit the result. Your teammates then lose the old template, and run `unity install`.")
    return "\n  ".join(lines)


def _on_moves(before: Template | None, now: Template) -> Iterator[str]:
    if not before:
        return
    if before.source != now.source and (before.source or not before.shared):
        old, new = (source or "the bundled template" for source in (before.source, now.source))
        yield f"The source changed from {old} to {new}."
    if before.ref and now.ref and before.ref != now.ref:
        yield f"The ref changed from {before.ref} to {now.ref}."


def _on_setup(result: Result, dry_run: bool) -> Iterator[str]:
    target, template = result.target, result.template
    if target.checkout != target.root and not wiring.needs_user_hooks(target):
        yield "This is not the root of a git repository, so hooks hold only for sessions started in this folder."
    privacy = wiring.wants_privacy(template, load_config(target.project))
    is_news = not result.changed or any(change.path.endswith(USER_HOOKS_ID) for change in result.plan.changes)
    if LOCAL_SETTINGS in target.tracked and is_news and not dry_run:
        yield _on_tracked_local_settings(target)
    has_a_file = template.shared or not {SETTINGS, LOCAL_SETTINGS} <= target.tracked
    had_privacy = result.previous and wiring.wants_privacy(result.previous, load_config(target.project))
    if (result.new_here or not had_privacy) and wiring.PRIVACY in template.files and privacy and has_a_file:
        yield PRIVACY_IS_ON


def _on_tracked_local_settings(target: Target) -> str:
    local = settings.parse(target.read(f".claude/{LOCAL_SETTINGS}"), LOCAL_SETTINGS)
    lines = [f"git tracks .claude/{LOCAL_SETTINGS}, so it is left as it is, and the hooks are wired in {user_path()}."]
    if wiring.MergedSettings(local, {}).has_wiring:
        lines.append("It holds Unity's hooks, which refuse every command on a machine without the tool.")
    lines.append(f"Claude Code means that file to be personal. To untrack it (it stays):  {wiring.UNTRACK_LOCAL}")
    return "\n  ".join(lines)


def _on_hidden_team_files(target: Target, template: Template) -> Iterator[str]:
    names = {*template.files, RECORD, CONFIG, f"{OWN_LAWS}/NAME.yml"} - {LOCAL_SETTINGS}
    by_rule = defaultdict(list)
    for name, rule in ignore_rules.hiding_rules(target, sorted(names)).items():
        by_rule[rule].append(f".claude/{name}")
    for rule, paths in by_rule.items():
        yield f"The rule {rule} keeps {listed(paths, 1)} from your teammates.\n  Remove it, or use `git add -f`."
