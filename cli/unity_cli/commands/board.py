"""`unity board`."""

from __future__ import annotations

import errno
import os
import signal
import sys
import threading
import time
import webbrowser
from typing import TYPE_CHECKING

import click

from unity_cli.common import current_project
from unity_core import files
from unity_core.errors import UnityError
from unity_core.system import platforms

if TYPE_CHECKING:
    from unity_board.board import Board, Mode
    from unity_board.server import Server


@click.command()
@click.option("--read-only", is_flag=True, help="Show the page without buttons or a terminal.")
@click.option(
    "--export", metavar="FILE", type=click.Path(dir_okay=False), help="Save the page as one HTML file, and exit."
)
@click.option("--force", is_flag=True, help="Let --export replace a file.")
@click.option("--host", "hosts", metavar="HOST", multiple=True, help="Also show this ssh host's dispatches.")
@click.option("--all", "every_project", is_flag=True, help="Also show the sessions of other projects.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="The port. Default: any free one.")
@click.option("--no-open", is_flag=True, help="Print the address, and open no browser.")
def board(
    read_only: bool,
    export: str | None,
    force: bool,
    hosts: tuple[str, ...],
    every_project: bool,
    port: int,
    no_open: bool,
) -> None:
    """Open a web page that shows this project's sessions and tasks.

    There you can answer a session that is waiting, start and merge dispatches, edit tasks and undo a command. The page
    is served to this machine only, until you press Ctrl-C.
    """
    from unity_board.board import Board

    project = current_project()
    if export:
        if not force:
            _ask_before_replacing(export)
        files.write_atomic(export, Board(project, "export", hosts, every_project=every_project).export(), mode=0o600)
        click.echo(f"Wrote {export}. It holds prompts and messages, so read it before you share it.")
    else:
        mode: Mode = "read-only" if read_only else "full"
        _serve(Board(project, mode, hosts, every_project=every_project), port, no_open)


def _ask_before_replacing(path: str) -> None:
    if os.path.lexists(path) and not (sys.stdin.isatty() and click.confirm(f"{path} exists. Replace it?")):
        raise UnityError(f"{path} exists.", state="It was not changed.", fix="Name another file, or add --force.")


def _serve(shown: Board, port: int, no_open: bool) -> None:
    from unity_board.server import Server

    server = Server(shown, port)
    click.echo(f"The board for {shown.project.root} is at\n  {server.new_address()}")
    if shown.can_act:
        click.echo("Keep it private: it lets a browser run commands as you. It works once; Enter gives another.")
        threading.Thread(target=_give_addresses, args=(server,), daemon=True).start()
    if shown.can_act and not server.can_answer:
        click.echo("A session started this board, so it cannot answer sessions. For that, run it in your own terminal.")
    click.echo("Stop it with Ctrl-C.")
    # With no display, Python would start a text browser over this terminal.
    if not no_open and platforms.has_display():
        threading.Thread(target=webbrowser.open, args=(server.new_address(for_command_line=True),), daemon=True).start()
    server.serve()
    for job in shown.jobs.running():
        click.echo(f"Waiting for this to finish: {job.progress}")
        job.finished.wait()
        click.echo(job.outcome.text)


def _give_addresses(server: Server) -> None:
    if sys.platform != "win32":
        # Or `unity board &` would be suspended for reading the terminal. Children do not inherit a thread's mask.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTTIN])
    while True:
        try:
            if not (typed := os.read(0, 4096)):
                return
        except OSError as error:
            if error.errno != errno.EIO or not os.isatty(0):
                return
            time.sleep(1)  # It is in the background, and may be brought back.
        else:
            if b"\n" in typed:
                click.echo(f"  {server.new_address()}")
