"""`unity board`."""

from __future__ import annotations

import os
import sys
import threading

import click

from unity_cli.common import current_project
from unity_core import files


@click.command()
@click.option(
    "--export", metavar="FILE", type=click.Path(dir_okay=False), help="Write one HTML file, and serve nothing."
)
@click.option("--host", "hosts", metavar="HOST", multiple=True, help="Add the dispatches of this ssh host.")
@click.option("--all", "every_project", is_flag=True, help="Show the dispatches of other projects too.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="Default: any free port.")
@click.option("--no-open", is_flag=True, help="Only print the address.")
def board(export: str | None, hosts: tuple[str, ...], every_project: bool, port: int, no_open: bool) -> None:
    """See sessions, tasks, usage and the guard on one live page."""
    from unity_board.render import Board
    from unity_board.sessions import Sessions

    project = current_project()
    page = Board(project, Sessions(project, hosts, every_project=every_project, live=not export))
    if export:
        files.write_atomic(export, page.export(), mode=0o600)
        click.echo(f"Wrote {export}. It holds specs and messages, so read it before you share it.")
        return
    from unity_board.server import Server

    server = Server(page, port)
    click.echo(f"The board for {project.root} is at\n  {server.url}\nStop it with Ctrl-C.")
    # With no display, Python would start a text browser over this terminal.
    if not no_open and (sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & os.environ.keys()):
        import webbrowser

        threading.Thread(target=webbrowser.open, args=(server.launch_url,), daemon=True).start()
    server.serve()
