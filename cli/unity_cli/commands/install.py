"""`unity install`, `update` and `diff`."""

import gc
import re
from typing import Any

import click

from unity_cli import report
from unity_cli.common import echo_json, json_option, target_argument
from unity_core import parts
from unity_core.errors import UnityError
from unity_hooks.wiring import HOOKS
from unity_installer import flow
from unity_installer.request import InstallRequest
from unity_installer.target import PATH_START

ARGUMENTS = """

BRANCH is a branch, a tag or a full commit id; the default is main. TARGET defaults to the root of the current
repository, else the current folder. A single argument is the TARGET if it is . or starts with /, ./, ../, ~ or a drive.
"""


def run(command: str, *, as_json: bool = False, **options: Any) -> None:
    gc.disable()  # The process is short, and collecting while Copier loads costs a tenth of an install.
    request = InstallRequest(command, HOOKS, report.progress, **options)
    with report.nothing_changed_on_error():
        result = flow.install(request)
    gc.freeze()
    if as_json:
        echo_json(report.result_json(result, request.dry_run))
    else:
        report.show_result(result, request.dry_run)


def _update_all(dry_run: bool, as_json: bool, **others: object) -> None:
    from unity_cli.commands.projects import update_all

    if others["shared"] is not None or any(others.values()):
        raise click.UsageError(
            "--all keeps each project on its own source and ref; it takes only --dry-run and --json."
        )
    update_all(InstallRequest("update", HOOKS, report.progress, dry_run=dry_run), as_json)


def refuse_url(*arguments: str | None) -> None:
    """Without repeating it, since it may hold a token."""
    if any("://" in text or re.match(r"[^/\\]+(@[^/\\]*:|:[^/\\]*@)", text) for text in arguments if text):
        raise click.UsageError("A repository's URL goes after --source, or for an overlay after --with.")


def _parts(ctx: click.Context, param: click.Parameter, typed: str | None) -> tuple[str, ...]:
    try:
        return () if typed is None else parts.parse(typed)
    except UnityError as error:
        raise click.BadParameter(f"{error.problem} {error.fix}") from None


def _command(name: str, summary: str) -> click.Command:
    @click.argument("branch", required=False)
    @target_argument
    @click.option("--source", metavar="URL", help="The git repository to take Unity's files from; remembered.")
    @click.option(
        "--shared/--no-shared", default=None, help="Let the team commit .claude/, but for private files; remembered."
    )
    @click.option(
        "--parts",
        metavar="NAMES",
        callback=_parts,
        help="Any of safety, workflow, personas and dispatch, with commas. The default is all; remembered.",
    )
    @click.option(
        "--with",
        "added",
        metavar="SOURCE",
        multiple=True,
        help="Add your team's commands, LAWs and settings from a repository or folder; remembered.",
    )
    @click.option("--without", "removed", metavar="SOURCE", multiple=True, help="Remove what --with added.")
    @click.option(
        "--migrate", is_flag=True, help="Replace the Node template that Unity comes from, even if git tracks it."
    )
    @json_option
    def callback(branch: str | None, target: str | None, dry_run: bool = True, **options: Any) -> None:
        if options.pop("every_project", False):
            _update_all(dry_run, branch=branch, target=target, **options)
            return
        refuse_url(branch, target)
        if branch and PATH_START.match(branch):
            if target:
                raise click.UsageError("BRANCH comes before TARGET, and a path with spaces needs quotes.")
            branch, target = None, branch
        run("update" if name == "diff" else name, ref=branch, target=target, dry_run=dry_run, **options)

    if name != "diff":
        click.option("--dry-run", is_flag=True, help="Show the plan and the changes, and write nothing.")(callback)
    if name == "update":
        click.option(
            "--all",
            "every_project",
            is_flag=True,
            help="Update every project on this machine, each from its own source and branch.",
        )(callback)
    return click.command(name, help=summary + ARGUMENTS)(callback)


install = _command("install", "Install Unity in a project.")
update = _command("update", "Bring a project up to date, keeping your files and edits.")
diff = _command("diff", "Show what an update would change, and write nothing.")
