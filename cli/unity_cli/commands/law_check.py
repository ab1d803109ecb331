"""`unity law check`."""

import os
import sys
from dataclasses import asdict
from itertools import groupby
from typing import BinaryIO

import click

from unity_cli.common import current_project, echo_json, json_option, warn
from unity_core import git
from unity_core.wording import counted, printable
from unity_safety import laws
from unity_safety.laws import audit, ranges
from unity_safety.laws.audit import Audit, Finding
from unity_workflow.actor import WorkflowActor

LEVELS = {laws.ENFORCE: "error", laws.ASK: "review", laws.REMIND: "reminder"}


@click.command()
@click.argument("typed", metavar="[RANGE]", required=False)
@click.option("--staged", is_flag=True, help="Check what is staged, in place of commits.")
@click.option("--message", type=click.File("rb"), metavar="FILE", help="With --staged: the commit's message.")
@json_option
def check(typed: str | None, staged: bool, message: BinaryIO | None, as_json: bool) -> None:
    """Check commits against the LAWs, whoever made them. Exits 1 if an enforced LAW is broken.

    RANGE is as in git, such as origin/main..HEAD. The default is this branch's commits that the main branch lacks.
    The LAWs are those of the range's base. A commit may waive one with the line `Waives: NAME` in its message.
    """
    if (staged and typed) or (message and not staged):
        raise click.UsageError("Give a RANGE, or --staged with or without --message.")
    project = current_project()
    root = audit.project_root(os.getcwd(), project)
    if staged:
        commits = ranges.staged_range(root, message.read().decode("utf-8-sig", "replace") if message else None)
    else:
        commits = ranges.typed_range(root, typed)
    result = audit.audit(project, root, commits, WorkflowActor)
    if as_json:
        echo_json(_as_json(result))
    else:
        _show(result)
        if os.environ.get("GITHUB_ACTIONS") == "true":
            for finding in result.findings:
                click.echo(_annotation(finding, root))
    warn(result.warnings)
    sys.exit(0 if result.passed else 1)


def _as_json(result: Audit) -> dict[str, object]:
    return {
        "ok": result.passed,
        "range": result.range.title,
        "commits": result.commits,
        "findings": list(map(asdict, result.findings)),
        "checked": result.checked,
        "unchecked": [{"law": name, "reason": reason} for name, reason in result.unchecked.items()],
        "warnings": result.warnings,
    }


def _show(result: Audit) -> None:
    lines = []
    for (commit, subject), findings in groupby(result.findings, lambda finding: (finding.commit, finding.subject)):
        lines.append(click.style(printable(f"{commit[:7]} {subject}") if commit else "Staged", bold=True))
        lines += [f"  {printable(_line(finding))}" for finding in findings]
        lines.append("")
    lines += [f"Not checked: {name} ({reason})" for name, reason in result.unchecked.items()]
    click.echo("\n".join([*lines, _summary(result)]))


def _line(finding: Finding) -> str:
    place = ":".join(str(part) for part in (finding.file, finding.line) if part) or "commit"
    level = "waived" if finding.waived else LEVELS[finding.mode]
    return f"{place}: {level}: LAW {finding.law}: {finding.message}"


def _summary(result: Audit) -> str:
    commits = result.range
    if not result.commits and not commits.is_staged:
        return f"Nothing was checked: {commits.title} has no commits."
    looked_at = commits.title if commits.is_staged else f"{counted(result.commits, 'commit')} of {commits.title}"
    broken = dict.fromkeys(finding.law for finding in result.findings if finding.fails)
    waived = dict.fromkeys(finding.law for finding in result.findings if finding.waived)
    outcome = f"Broken: {', '.join(broken)}." if broken else "No enforced LAW is broken."
    waivers = f" Waived: {', '.join(waived)}." if waived else ""
    return f"Checked {looked_at} against {counted(len(result.checked), 'LAW')}. {outcome}{waivers}"


def _annotation(finding: Finding, root: str) -> str:
    """A workflow command of GitHub Actions, which shows it beside the line in the pull request."""
    fields = {"title": f"LAW {finding.law}" + (" (waived)" if finding.waived else "")}
    if finding.file:
        path = os.path.relpath(os.path.join(root, finding.file), git.checkout_root(root))
        fields = {"file": path.replace(os.sep, "/"), "line": str(finding.line or 1)} | fields
    level = "error" if finding.fails else "notice" if finding.waived else "warning"
    joined = ",".join(f"{key}={_escaped(value, ':,')}" for key, value in fields.items())
    where = f" (commit {finding.commit[:7]})" if finding.commit else ""
    return f"::{level} {joined}::{_escaped(finding.message + where)}"


def _escaped(text: str, also: str = "") -> str:
    return "".join(f"%{ord(char):02X}" if char in f"%\r\n{also}" else char for char in text)
