"""The commands that take a dispatch's work to the user's branch, or to the team's forge."""

import os
import signal
import sys

import click

from unity_cli.commands.dispatch import text
from unity_cli.commands.dispatch.following import host_option
from unity_cli.common import echo_json, json_option
from unity_core.errors import UnityError
from unity_dispatch import api


@click.command()
@click.argument("name")
@click.option("--stat", is_flag=True, help="Only the files, and how much each changed.")
@host_option
@json_option
def diff(name: str, stat: bool, host: str | None, as_json: bool) -> None:
    """Show what a dispatch has changed, committed or not."""
    found = api.diff(name, host, stat_only=stat)
    if as_json:
        echo_json(found)
        return
    if not found["stat"]:
        click.echo(f"{name} has changed nothing.", err=True)
    shown = found["stat"] if stat else found["patch"]
    # A file or a pipe gets the exact bytes, so that `git apply` takes them.
    click.echo(text.harmless(shown) if sys.stdout.isatty() else os.fsencode(shown), nl=False)
    if found["truncated"]:
        raise UnityError(
            "The diff is too large, and this is only its beginning.",
            fix=f"See the files with --stat, and read them in {found['folder']} with:  git diff {found['base'][:12]}",
        )


@click.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@click.option("--squash", is_flag=True, help="Make one commit of each dispatch.")
@click.option(
    "--verify", metavar="COMMAND", help="Check with this, in place of verify.command and each dispatch's own."
)
@host_option
@json_option
def merge(names: tuple[str, ...], squash: bool, verify: str | None, host: str | None, as_json: bool) -> None:
    """Merge dispatches into the current branch.

    Each merge is made and checked in a temporary worktree first. If it conflicts or the check fails, your branch
    stays as it is, and you get a command that asks the session to fix it.
    """

    def progress(step: str) -> None:
        if sys.stderr.isatty():
            click.secho(text.harmless(f"{step} ..."), err=True, dim=True)

    def landed(landing: api.Landing) -> None:
        if not as_json:
            text.show(text.landing(landing))

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Tidy up, as after Ctrl-C.
    landings = api.merge(list(names), os.getcwd(), host, squash=squash, verify=verify, progress=progress, landed=landed)
    if as_json:
        echo_json(landings)
    if any(landing["outcome"] not in api.LANDED for landing in landings):
        sys.exit(1)


@click.command()
@click.argument("name")
@click.option("--draft", is_flag=True, help="Open it as a draft.")
@click.option("--base", metavar="BRANCH", help="The branch to merge into. Default: the one that the work began from.")
@host_option
@json_option
def pr(name: str, draft: bool, base: str | None, host: str | None, as_json: bool) -> None:
    """Push a dispatch's commits, and open or update a pull request.

    GitHub needs `gh`, and GitLab needs `glab`. Gitea and Forgejo need only git.
    """
    proposed = api.pull_request(name, os.getcwd(), host, base=base, draft=draft)
    if as_json:
        echo_json(proposed)
    else:
        text.show(text.proposed(proposed))


COMMANDS = [diff, merge, pr]
