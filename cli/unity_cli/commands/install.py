"""`unity install`, `update` and `diff`."""

from __future__ import annotations

import gc
import re
from typing import Any

import click

from unity_cli import report
from unity_cli.common import echo_json, json_option, target_argument
from unity_hooks.wiring import HOOKS
from unity_installer import flow
from unity_installer.target import PATH_START

ARGUMENTS = """

BRANCH is a branch, a tag or a full commit id; the default is main. TARGET defaults to the root of the current
repository, else the current folder. A single argument is the TARGET if it is . or starts with /, ./, ../, ~ or a drive.
"""


def run(command: str, *, as_json: bool = False, **options: Any) -> None:
    gc.disable()  # The process is short, and collecting while Copier loads costs a tenth of an install.
    with report.nothing_changed_on_error():
        result = flow.install(flow.InstallRequest(command, HOOKS, report.progress, **options))
    gc.freeze()
    dry_run = bool(options.get("dry_run"))
    if as_json:
        echo_json(report.result_json(result, dry_run))
    else:
        report.show_result(result, dry_run)


def refuse_url(*arguments: str | None) -> None:
    """Without repeating it, since it may hold a token."""
    if any("://" in text or re.match(r"[^/\\]+(@[^/\\]*:|:[^/\\]*@)", text) for text in arguments if text):
        raise click.UsageError("A repository's URL goes after --source.")


def _command(name: str, summary: str) -> click.Command:
    @click.argument("branch", required=False)
    @target_argument
    @click.option("--source", metavar="URL", help="The git repository that holds the template; remembered.")
    @click.option("--shared/--no-shared", default=None, help="The team commits .claude/; remembered.")
    @json_option
    def callback(branch: str | None, target: str | None, dry_run: bool = True, **options: Any) -> None:
        refuse_url(branch, target)
        if branch and PATH_START.match(branch):
            if target:
                raise click.UsageError("BRANCH comes before TARGET, and a path with spaces needs quotes.")
            branch, target = None, branch
        run("update" if name == "diff" else name, ref=branch, target=target, dry_run=dry_run, **options)

    if name != "diff":
        click.option("--dry-run", is_flag=True, help="Show the plan and the changes, and write nothing.")(callback)
    return click.command(name, help=summary + ARGUMENTS)(callback)


install = _command("install", "Install Unity in a project.")
update = _command("update", "Bring a project up to date, keeping your files and edits.")
diff = _command("diff", "Show what an update would change, and write nothing.")
