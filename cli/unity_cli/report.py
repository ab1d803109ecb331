"""How a run of the installer is shown."""

import contextlib
import difflib
import json
from collections import defaultdict
from collections.abc import Iterator

import click

from unity_core import parts
from unity_core.errors import UnityError
from unity_core.wording import counted
from unity_installer.apply.changes import Kind, is_mine
from unity_installer.blobs import Blob
from unity_installer.original import migration
from unity_installer.plan import settings
from unity_installer.plan.outcomes import FileOutcome, Plan, Treatment
from unity_installer.record import Template
from unity_installer.request import Result

# Routine outcomes are counted instead of listed when there are more than this.
LISTED = 10
COLOURS = {Treatment.CONFLICT: "yellow", Treatment.SKIPPED: "yellow", Treatment.REMOVED: "red", Treatment.KEPT: "cyan"}


@contextlib.contextmanager
def nothing_changed_on_error() -> Iterator[None]:
    """The installer checks before it writes, and says so itself when it stops later."""
    try:
        yield
    except UnityError as error:
        error.state = error.state or "No files were changed."
        raise


def progress(text: str) -> None:
    click.echo(text, err=True)


def describe(template: Template) -> str:
    if template.ref is None:
        base = "the bundled template"
    else:
        base = f"{template.source or 'the recorded source'} {_revision(template.ref, template.commit)}"
    laid = [f"{each.source} {_revision(each.ref, each.commit)}".rstrip() for each in template.overlays]
    return f"{base}, with {' and '.join(laid)}" if laid else base


def _revision(ref: str | None, commit: str) -> str:
    if ref is None:
        return ""
    return f"(commit {commit[:12]})" if ref == commit else f"({ref}, commit {commit[:12]})"


def template_json(template: Template) -> dict[str, object]:
    return {
        "source": template.source,
        "ref": template.ref,
        "commit": template.commit,
        "shared": template.shared,
        "parts": template.parts,
        "overlays": [{"source": each.source, "ref": each.ref, "commit": each.commit} for each in template.overlays],
    }


def plan_json(plan: Plan) -> dict[str, object]:
    return {"changed": bool(plan.changes), "files": [outcome._asdict() for outcome in plan.outcomes]}


def result_json(result: Result, dry_run: bool) -> dict[str, object]:
    return {
        "target": str(result.target.root),
        **template_json(result.template),
        "dry_run": dry_run,
        **plan_json(result.plan),
        "personal": result.personal,
        "memory_seeded": result.seeded,
        "notes": result.notes,
        "warnings": result.warnings,
    }


def show_outcomes(plan: Plan, *, every: bool = False) -> None:
    groups: dict[Treatment, list[FileOutcome]] = defaultdict(list)
    for outcome in plan.outcomes:
        groups[outcome.action].append(outcome)
    for action in Treatment:
        routine = [each for each in groups[action] if not each.detail and each.path.startswith(".claude/")]
        counted = routine if len(routine) > LISTED and not every and action is not Treatment.RETIRED else []
        if counted:
            _line(action, f"{len(counted)} files in .claude/", COLOURS.get(action))
        for outcome in groups[action]:
            if outcome not in counted:
                _line(action, outcome.path + (f" ({outcome.detail})" if outcome.detail else ""), COLOURS.get(action))


def show_result(result: Result, dry_run: bool) -> None:
    root, origin, plan = result.target.root, describe(result.template), result.plan
    changed = result.changed
    if not changed:
        click.secho(f"Unity in {root} is up to date with {origin}.", bold=True)
    elif result.new_here or not result.previous:
        click.secho(f"{'Would install' if dry_run else 'Installed'} Unity in {root} from {origin}.", bold=True)
    else:
        click.secho(f"{'Would update' if dry_run else 'Updated'} Unity in {root} to {origin}.", bold=True)
    if result.template.parts != parts.ALL or (result.previous and result.previous.parts != parts.ALL):
        click.echo(f"Parts: {', '.join(result.template.parts)}.")
    show_outcomes(plan, every=dry_run)
    if result.personal and changed:
        _line(Treatment.KEPT, f"your {', '.join(result.personal)}", COLOURS[Treatment.KEPT])
    if result.seeded:
        _line("seeded", counted(len(result.seeded), "memory note"), None)
    show_notes(result.notes)
    for warning in result.warnings:
        click.secho(f"warning: {warning}", fg="yellow")
    if dry_run:
        show_diffs(plan)
        click.echo("Nothing was written.")
    elif changed:
        click.echo(f"Next: {_next_step(result)}")


def show_notes(notes: list[str]) -> None:
    for note in notes:
        click.echo(note)


def show_diffs(plan: Plan) -> None:
    retired = {outcome.path for outcome in plan.outcomes if outcome.action is Treatment.RETIRED}
    for change in plan.changes:
        is_new = change.kind is Kind.TEXT and not change.before
        if is_new or change.kind is Kind.RECORD or is_mine(change.path) or change.path in retired:
            continue
        if change.kind is Kind.SETTINGS:
            _show_settings_diff(change.path, change.before, change.after)
            continue
        sides = [
            blob.plain.decode(errors="replace").splitlines() if blob and not blob.binary else []
            for blob in (change.before, change.after)
        ]
        for line in difflib.unified_diff(sides[0], sides[1], f"a/{change.path}", f"b/{change.path}", lineterm=""):
            click.secho(line, fg={"+": "green", "-": "red", "@": "cyan"}.get(line[:1]))


def _show_settings_diff(path: str, before: Blob | None, after: Blob | None) -> None:
    """By entry: lines of context could show a secret from the user's `env`."""
    old, new = settings.parse(before, path), settings.parse(after, path)
    click.secho(f"--- a/{path}\n+++ b/{path}", bold=True)
    for sign, colour, entries in (("-", "red", settings.unlike(old, new)), ("+", "green", settings.unlike(new, old))):
        for key, value in entries.items():
            click.secho(f"{sign}{'.'.join(key.path)}: {json.dumps(value, ensure_ascii=False)}", fg=colour)


def _next_step(result: Result) -> str:
    if any(migration.COMMAND in warning for warning in result.warnings):
        return f"run `{migration.COMMAND}`."
    if any(outcome.action is Treatment.CONFLICT for outcome in result.plan.outcomes):
        return "carry what you need from each .mine file into the file beside it, then delete the .mine file."
    if result.template.shared and any(change.path.endswith("record.json") for change in result.plan.changes):
        sharing = "commit .claude/ and .gitignore. Each teammate then needs the tool, and runs `unity install` once."
        return f"{sharing} Then {_on_starting(result)}" if result.new_here else sharing
    if result.migrates and not result.new_here:
        return "restart any open session. `unity rollback` undoes this."
    if result.new_here:
        return _on_starting(result)
    return "nothing; open sessions pick this up. `unity rollback` undoes it."


def _on_starting(result: Result) -> str:
    as_usual = "start `claude` there and work as usual: the guard, undo and the LAWs are on."
    if parts.WORKFLOW in result.template.parts and (result.target.claude / "commands/workflow.md").is_file():
        return f"{as_usual} Or type /workflow REQUEST, to have it plan the work as tasks, and check and record each."
    return f"{as_usual} `unity doctor` checks the install."


def _line(label: str, text: str, colour: str | None) -> None:
    click.echo(f"  {click.style(f'{label:<9}', fg=colour or 'green')}{text}")
