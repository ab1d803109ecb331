"""`unity tasks`: read and change the ledger."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import click

from unity_cli.common import current_project, echo_json, json_option
from unity_core.errors import UnityError
from unity_core.ledger import TIERS, load_ledger
from unity_core.ledger.changes import Editor, editing
from unity_core.ledger.claims import Claims
from unity_core.ledger.markdown import MARKS, Task
from unity_core.ledger.model import Ledger, clip
from unity_core.session import calling_session, yolo
from unity_core.usage import timeline

# The user's words may start with a dash, as in "--verbose is broken". A short option would be found inside them.
FREE_TEXT = {"ignore_unknown_options": True, "help_option_names": ["--help"]}

tier_option = click.option("--tier", type=click.Choice(TIERS, case_sensitive=False), help="The tier.")
note_option = click.option("--note", "notes", multiple=True, help="Text to keep under the task. Can be repeated.")


@click.group()
def tasks() -> None:
    """Read and change the ledger. A TASK is an id, or a part of its text."""


@tasks.command("list")
@tier_option
@json_option
def list_(tier: str | None, as_json: bool) -> None:
    """Show the tasks that are not archived yet."""
    ledger, claims = _read()
    shown = [task for task in ledger.tasks if tier in (None, task.tier)]
    if as_json:
        return echo_json([task.as_dict() | {"claimed_by_other": claims.rival(task)} for task in shown])
    lines = [_line(task) + ("  (claimed by another session)" if claims.rival(task) else "") for task in shown]
    click.echo("\n".join(lines) or 'No tasks. Add one with:  unity tasks add "TEXT"')


@tasks.command("next")
@json_option
def next_(as_json: bool) -> None:
    """Show the task that comes next. That is the lowest tier first, and work in progress first."""
    ledger, claims = _read()
    task = ledger.next(claims.rival)
    if task:
        _show(task, as_json, in_full=True)
    else:
        click.echo("null" if as_json else _nothing_next(ledger))


@tasks.command(context_settings=FREE_TEXT)
@click.argument("text")
@tier_option
@click.option("--parent", metavar="TASK", help="The task that this one is a part of.")
@note_option
@json_option
def add(text: str, tier: str | None, parent: str | None, notes: tuple[str, ...], as_json: bool) -> None:
    """Add a task: a minor one, or one tier below its parent. With - as TEXT, read it from standard input."""
    if text != "-" and text.startswith("-") and len(text.split()) == 1:
        raise click.NoSuchOption(text)
    if text == "-":
        text = click.open_file("-", encoding="utf-8-sig", errors="replace").read()
    with _editing() as editor:
        task, new = editor.add(text, tier, editor.find(parent) if parent is not None else None, notes)
    _show(task, as_json)
    if not new:
        click.echo("That task was already in the ledger.", err=True)


@tasks.command()
@click.argument("task", required=False)
@json_option
def start(task: str | None, as_json: bool) -> None:
    """Mark a task as in progress, and claim it for this session. Without TASK, take the next one."""
    with _editing() as editor:
        chosen = editor.ledger.next(editor.claims.rival) if task is None else editor.find(task)
        if chosen is None:
            raise UnityError(_nothing_next(editor.ledger))
        _show(editor.start(chosen), as_json, in_full=True)


@tasks.command()
@click.argument("task")
@note_option
@json_option
def done(task: str, notes: tuple[str, ...], as_json: bool) -> None:
    """Close a task. Its text stays as it is."""
    with _editing() as editor:
        closed = editor.done(editor.find(task), notes)
    _show(closed, as_json)
    if editor.session and yolo.is_on(editor.session):
        click.echo(f"YOLO: write {yolo.TEST_PLAN}.", err=as_json)
        if closed.is_milestone:
            yolo.note_milestone(editor.session, closed.text)
            click.echo("A milestone has closed: archive it, report, and end your turn.", err=as_json)


@tasks.command(context_settings=FREE_TEXT)
@click.argument("task")
@click.argument("reason")
@json_option
def block(task: str, reason: str, as_json: bool) -> None:
    """Set a task aside, with what it waits for."""
    with _editing() as editor:
        _show(editor.block(editor.find(task), reason), as_json)


@tasks.command()
@click.argument("task")
@json_option
def unblock(task: str, as_json: bool) -> None:
    """Let a blocked task come up again."""
    with _editing() as editor:
        _show(editor.block(editor.find(task), None), as_json)


@tasks.command()
@click.argument("task", nargs=-1)
@json_option
def archive(task: tuple[str, ...], as_json: bool) -> None:
    """Move closed tasks, or just the named ones, to docs/FINALIZED.md."""
    with _editing() as editor:
        moved = editor.archive([editor.find(reference) for reference in task])
    if as_json:
        return echo_json([each.as_dict() for each in moved])
    click.echo("\n".join(["Archived:", *map(_line, moved)]) if moved else "Nothing to archive.")
    gone = set(moved)
    for kept in editor.ledger.tasks:
        if not task and not kept.open and kept not in gone:
            click.echo(f"Kept, as it has open parts: {_line(kept)}")


def _read() -> tuple[Ledger, Claims]:
    project = current_project()
    ledger = load_ledger(project.work_root)
    if ledger.errors:
        raise ledger.errors[0]
    for warning in ledger.warnings:
        click.echo(f"warning: {warning}", err=True)
    return ledger, Claims(project, calling_session(project))


@contextmanager
def _editing() -> Iterator[Editor]:
    project = current_project()
    session = calling_session(project)
    with editing(project, session) as editor:
        yield editor
    if session and project.installed:
        timeline.observe(session)  # A task may start and close within one turn, and its cost must still be its own.


def _line(task: Task) -> str:
    parent = f"  (part of {task.parent.id})" if task.parent else ""
    blocked = f"  (blocked: {task.blocked})" if task.blocked and task.open else ""
    return f"{task.id}  {task.tier:<10}  [{MARKS[task.status]}] {task.text}{parent}{blocked}"


def _show(task: Task, as_json: bool, in_full: bool = False) -> None:
    if as_json:
        return echo_json(task.as_dict())
    click.echo(_line(task))
    if in_full:
        above = [f"part of: {clip(task.parent.text, 200)}"] if task.parent else []
        for line in (*task.notes, *above):
            click.echo(f"    {line}")


def _nothing_next(ledger: Ledger) -> str:
    if any(task.open for task in ledger.tasks):
        return "Nothing is ready: every open task is blocked or claimed. See:  unity tasks list"
    return "No open tasks."
