"""The `unity tasks` commands that only read the ledger."""

import click

from unity_cli.commands import tasks_text
from unity_cli.common import current_project, echo_json, json_option, warn
from unity_core.session import calling_session, in_sandbox
from unity_workflow.ledger import TIERS
from unity_workflow.ledger.actions import current_store
from unity_workflow.ledger.agenda import Agenda
from unity_workflow.ledger.markdown import DONE, IN_PROGRESS, PENDING, folded
from unity_workflow.ledger.model import BLOCKED, Ledger, state_of
from unity_workflow.ledger.store import Store

OPEN = "open"


@click.command("list", context_settings={"token_normalize_func": lambda word: word.replace("-", "_")})
@click.argument("words", nargs=-1)
@click.option("--tier", type=click.Choice(TIERS, case_sensitive=False), help="Only tasks of this tier.")
@click.option(
    "--status",
    type=click.Choice([OPEN, PENDING, IN_PROGRESS, BLOCKED, DONE], case_sensitive=False),
    help="Only tasks in this state.",
)
@click.option("--all", "show_all", is_flag=True, help="Show every match, however many.")
@json_option
def list_(words: tuple[str, ...], tier: str | None, status: str | None, show_all: bool, as_json: bool) -> None:
    """Show the tasks, open ones first.

    With WORDS, only those whose text holds them all. Archived tasks are left out.
    """
    ledger, agenda = _read()
    found = [task for task in ledger.tasks if tier in (None, task.tier)]
    if status:
        found = [task for task in found if (task.open if status == OPEN else state_of(task) == status)]
    for word in map(folded, words):
        found = [task for task in found if word in folded(task.text)]
    if as_json:
        echo_json([task.as_dict() | {"claimed_by_other": agenda.claims.rival(task)} for task in found])
    elif found:
        click.echo("\n".join(tasks_text.overview(found, ledger, agenda, show_all=show_all)))
    else:
        click.echo("No task matches." if ledger.tasks else 'No tasks. Add one with:  unity tasks add "TEXT"')


@click.command("next")
@json_option
def next_(as_json: bool) -> None:
    """Show the task that comes next.

    This session's own come first, then steps before larger tasks, and work in progress before new work.
    """
    ledger, agenda = _read()
    task = agenda.next(ledger)
    if as_json:
        echo_json(task.as_dict() if task else None)
    else:
        click.echo(tasks_text.briefing(task) if task else agenda.why_nothing(ledger))


@click.command()
@click.argument("task")
@json_option
def show(task: str, as_json: bool) -> None:
    """Show one task, archived or not, with its notes and its parts."""
    ledger, agenda = _read()
    found = ledger.find(task, archived_too=True)
    holder = agenda.claims.holder(found)
    if as_json:
        more = {"parts": [part.id for part in found.children], "archived": found.finalized_on or None}
        echo_json(found.as_dict() | more | {"claimed_by": holder})
    else:
        click.echo(tasks_text.in_full(found, holder))


def _read() -> tuple[Ledger, Agenda]:
    project = current_project()
    session = calling_session(project)
    store = current_store(project, session) if in_sandbox() else Store(project)
    ledger = Ledger(store).require_sound()
    warn(ledger.problems)
    ledger.ids.remember_shown()
    return ledger, Agenda(store, session)


COMMANDS = [list_, next_, show]
