"""`unity doctor`."""

import click

from unity_cli.common import echo_json, json_option, target_argument
from unity_installer.doctor.checks import DETAILS, examine
from unity_installer.doctor.problem import Problem
from unity_installer.target import open_target


@click.command()
@target_argument
@json_option
def doctor(target: str | None, as_json: bool) -> None:
    """Check that Unity works in a project, and name the fix for whatever does not. Exits 1 if anything fails."""
    folder = open_target(target)
    results = examine(folder)
    healthy = not any(problem.failing for found in results.values() for problem in found)
    details = {name: describe(folder) for name, describe in DETAILS.items() if not results[name]}
    if as_json:
        checks = [
            {"name": name, "detail": details.get(name), "findings": [vars(each) for each in found]}
            for name, found in results.items()
        ]
        echo_json({"target": str(folder.root), "ok": healthy, "checks": checks})
    else:
        click.secho(f"Unity in {folder.root}", bold=True)
        for name, findings in results.items():
            click.echo(f"  {_verdict(findings)} {name}" + (f": {details[name]}" if name in details else ""))
            for finding in findings:
                click.echo(f"       {finding.problem}\n         fix: {finding.fix}")
    raise SystemExit(0 if healthy else 1)


def _verdict(findings: list[Problem]) -> str:
    if any(finding.failing for finding in findings):
        return click.style("FAIL", fg="red")
    return click.style("note", fg="yellow") if findings else click.style("ok  ", fg="green")
