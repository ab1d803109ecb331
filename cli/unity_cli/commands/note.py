"""`unity note`: save something that must survive compaction."""

import sys

import click

from unity_cli.common import echo_json, installed_project, json_option
from unity_core.parts import WORKFLOW
from unity_core.session import calling_session
from unity_workflow.session import notes


# Options come first and none is short, so that a note may mention "--clear" or start with "- ".
@click.command(
    context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False, "help_option_names": ["--help"]}
)
@click.argument("text", nargs=-1, type=click.UNPROCESSED)
@click.option("--list", "show", is_flag=True, help="Show this session's notes; outside a session, all notes.")
@click.option("--clear", is_flag=True, help="Remove this session's notes; outside a session, those for everyone.")
@json_option
def note(text: tuple[str, ...], show: bool, clear: bool, as_json: bool) -> None:
    """Save a note that the model is given again after Claude Code compacts the conversation.

    Saved from a session, it comes back to that session only. Saved from your own terminal, it goes to every
    session. With - as TEXT, it is read from standard input.
    """
    if [bool(text), show, clear].count(True) != 1:
        raise click.UsageError("Give the note's text, or --list, or --clear.")
    project = installed_project(WORKFLOW)
    session = calling_session(project)
    result: dict[str, object]
    if show:
        found = notes.read(project, session)
        result, message = {"notes": found}, "\n".join(found) or "No notes."
    elif clear:
        removed = notes.clear(project, session)
        result, message = {"removed": removed}, f"Notes removed: {removed}."
    else:
        words = sys.stdin.buffer.read().decode("utf-8-sig", "replace") if text == ("-",) else " ".join(text)
        masked = notes.add(project, session, words) != words.strip()
        result = {"session": session.id if session else None}
        message = f"Noted. It comes back after a compaction of {'this' if session else 'any'} session."
        if masked:
            message += " What looked like a secret was masked: note where it is kept instead."
    if as_json:
        echo_json(result)
    else:
        click.echo(message)
