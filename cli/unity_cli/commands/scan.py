"""`unity scan`: print the map of a project."""

import os
from dataclasses import asdict
from pathlib import Path

import click

from unity_cli.common import current_project, echo_json, json_option
from unity_core.errors import UnityError
from unity_core.parts import WORKFLOW
from unity_core.session import calling_session
from unity_core.wording import printable
from unity_workflow import scan as scanning


@click.command()
@click.argument("folder", required=False, type=click.Path(exists=True, file_okay=False))
@json_option
def scan(folder: str | None, as_json: bool) -> None:
    """Print a short map of the project or of one FOLDER: its file types, entry points, tests and folders."""
    project = current_project()
    project.require_part(WORKFLOW)
    root = os.path.realpath(folder or project.work_root)
    # The model may run this unasked, so it must not see more this way than the client would show it.
    if calling_session(project) and not Path(root).is_relative_to(project.work_root):
        raise UnityError(f"{root} is outside this session's project.", fix="Scan it from a terminal of your own.")
    found = scanning.scan(root)
    if as_json:
        return echo_json(asdict(found))
    lines = [f"{found.root}: {found.files} files{_types(found.types)}"]
    for kind, paths in {"top level": found.top_files, **found.landmarks}.items():
        if paths:
            lines.append(f"{kind.replace('_', ' ').capitalize()}: {', '.join(paths)}")
    if found.folders:
        lines.append("Folders, with their files at any depth:")
    for each in found.folders:
        lines.append(f"  {each.path}/ {each.files}{_types(each.types)}")
    if found.folders_left_out:
        lines.append(f"  ... and {found.folders_left_out} smaller ones. Look closer with:  unity scan FOLDER")
    # A file's name may hold a line break or a terminal's escape code.
    click.echo("\n".join(map(printable, lines)))


def _types(types: dict[str, int]) -> str:
    return f" ({', '.join(f'{count} {name}' for name, count in types.items())})" if types else ""
