"""The `unity tasks` commands that change the ledger."""

import sys

import click

from unity_cli.commands import tasks_text
from unity_cli.common import current_project, echo_json, json_option, warn
from unity_core.project import Project
from unity_core.session import Session, calling_session
from unity_core.wording import counted
from unity_workflow import yolo
from unity_workflow.ledger import TIERS, actions, is_branch_archive

# The user's words may start with a dash, as in "--verbose is broken". A short option would be found inside them.
FREE_TEXT = {"ignore_unknown_options": True, "help_option_names": ["--help"]}

note_option = click.option("--note", "notes", multiple=True, help="Text to keep under the task. Can be repeated.")


@click.command(context_settings=FREE_TEXT)
@click.argument("text")
@click.option("--tier", type=click.Choice(TIERS, case_sensitive=False), help="major for a milestone.")
@click.option("--parent", metavar="TASK", help="The task that this one is a part of.")
@click.option("--first", is_flag=True, help="Put it above the other tasks of its tier.")
@note_option
@json_option
def add(text: str, tier: str | None, parent: str | None, first: bool, notes: tuple[str, ...], as_json: bool) -> None:
    """Add a task: a minor one, or one tier below its parent. With - as TEXT, read it from standard input."""
    if text != "-" and text.startswith("-") and len(text.split()) == 1:
        raise click.NoSuchOption(text)
    if text == "-":
        text = sys.stdin.buffer.read().decode("utf-8-sig", "replace")
    outcome = actions.add(*_caller(), text, tier=tier, parent=parent, notes=notes, first=first)
    _report(outcome, as_json)
    if outcome.already_so:
        click.echo("That task was already in the ledger.", err=True)


@click.command()
@click.argument("task", required=False)
@json_option
def start(task: str | None, as_json: bool) -> None:
    """Mark a task as in progress, and claim it for this session. Without TASK, take the next one."""
    project, session = _caller()
    if session:
        yolo.require_time_left(session)
    outcome = actions.start(project, session, task)
    _report(outcome, as_json, tasks_text.briefing(outcome.task))


@click.command()
@click.argument("task")
@note_option
@click.option("--message", metavar="TEXT", help="Under YOLO, the commit's message, in the style of the repository.")
@json_option
def done(task: str, notes: tuple[str, ...], message: str | None, as_json: bool) -> None:
    """Close a task. With verify.command set, a minor or major task must pass that check first."""
    project, session = _caller()
    if session and yolo.is_on(session):
        from unity_workflow.yolo import closing

        with closing.around_the_check(session):
            outcome = actions.done(project, session, task, notes, message)
    else:
        outcome = actions.done(project, session, task, notes)
        if message is not None:
            warn(["Nothing was committed, and --message was not used: only YOLO commits a task."])
    _report(outcome, as_json)


@click.command(context_settings=FREE_TEXT)
@click.argument("task")
@click.argument("reason")
@json_option
def block(task: str, reason: str, as_json: bool) -> None:
    """Set a task aside, with what it waits for."""
    _report(actions.block(*_caller(), task, reason), as_json)


@click.command()
@click.argument("task")
@json_option
def unblock(task: str, as_json: bool) -> None:
    """Let a blocked task come up again."""
    _report(actions.unblock(*_caller(), task), as_json)


@click.command()
@click.argument("task")
@note_option
@json_option
def reopen(task: str, notes: tuple[str, ...], as_json: bool) -> None:
    """Open a closed task again. An archived one comes back as a new task."""
    _report(actions.reopen(*_caller(), task, notes), as_json)


@click.command()
@click.argument("task", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every closed task, those that were ticked by hand too.")
@json_option
def archive(task: tuple[str, ...], everything: bool, as_json: bool) -> None:
    """Move closed tasks to FINALIZED.md, or on a branch to a file of its own that merges anywhere.

    Without TASK, a session moves those that it closed, and you move those that Unity has handled.
    """
    if task and everything:
        raise click.UsageError("Give either tasks or --all.")
    outcome = actions.archive(*_caller(), task, everything=everything)
    if as_json:
        echo_json([each.as_dict() for each in outcome.tasks])
    else:
        click.echo("\n".join(_archived(outcome, by_name=bool(task), everything=everything)))
    _follow_up(outcome, as_json)


@click.command()
@json_option
def resolve(as_json: bool) -> None:
    """Resolve the merge conflicts in the ledger's files, task by task."""
    from unity_workflow.ledger import conflicts

    mended = conflicts.resolve(current_project())
    if as_json:
        echo_json({"resolved": mended})
    else:
        click.echo("\n".join(f"Resolved {path}" for path in mended) or "The ledger has no merge conflict.")


def _caller() -> tuple[Project, Session | None]:
    project = current_project()
    return project, calling_session(project)


def _archived(outcome: actions.Outcome, *, by_name: bool, everything: bool) -> list[str]:
    lines = ["Archived:", *tasks_text.listing(outcome.tasks)] if outcome.tasks else []
    if is_branch_archive(outcome.archived_in) and not outcome.queued:
        lines.append(f"This branch keeps them in {outcome.archived_in}. Commit that with the work.")
    if outcome.folded:
        lines.append(f"FINALIZED.md took in {counted(outcome.folded, 'file')} that branches had archived to.")
    lines = lines or ["Nothing to archive."]
    if not by_name and (kept := sum(not each.open for each in outcome.ledger.tasks)):
        why = "they are a part of unfinished work"
        if outcome.session and not everything:
            why = f"this session did not close them, or {why}"
        elif not everything:
            why = f"{why}, or Unity did not handle them; --all takes those too"
        lines.append(f"Closed tasks that stay: {kept:,} ({why}).")
    return lines


def _report(outcome: actions.Outcome, as_json: bool, text: str = "") -> None:
    if as_json:
        echo_json(outcome.task.as_dict())
    else:
        click.echo(text or tasks_text.line(outcome.task))
    _follow_up(outcome, as_json)


def _follow_up(outcome: actions.Outcome, as_json: bool) -> None:
    warn(outcome.ledger.warnings)
    session = outcome.session
    if session and not outcome.queued and yolo.is_on(session):
        from unity_workflow.yolo import closing

        for line in closing.after(session, outcome):
            click.echo(line, err=as_json)


COMMANDS = [add, start, done, block, unblock, reopen, archive, resolve]
