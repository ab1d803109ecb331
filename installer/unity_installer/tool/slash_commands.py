"""`/unity-install` and `/unity-update`, which live in the user's own commands folder."""

import re
import secrets
from pathlib import Path

import jinja2

from unity_core import files
from unity_core.claude import shell
from unity_core.claude.folders import client_config_dir
from unity_installer.apply.changes import set_aside, write
from unity_installer.blobs import Blob, read_blob, same_text
from unity_installer.target import PATH_START, Target

COMMANDS = {"install": "Install Unity in a project", "update": "Bring a project's Unity up to date"}
# A quote counts as one only around a whole word, so the apostrophe in ./it's is text.
_WORD = re.compile(r"""(?P<option>--\w+=)?(?:"(?P<double>.*?)"(?!\S)|'(?P<single>.*?)'(?!\S)|(?P<bare>\S+))""", re.S)


def publish(unity: Path, written: dict[str, str], *, powershell: bool) -> tuple[dict[str, str], list[str]]:
    """Write the commands. Gives each path with its text, and the `.mine` files made of what the user had there."""
    folder = Path(client_config_dir(), "commands")
    prompt = jinja2.Template(
        Path(__file__).with_name("slash_command.md.jinja").read_text("utf-8"), keep_trailing_newline=True
    )
    word = shell.program_word(str(unity), powershell=powershell)
    if word.startswith("&"):  # No rule can pre-approve that form, and the bootstrap has put the folder on the Path.
        word = "unity"
    now_written, kept = {}, []
    for command, description in COMMANDS.items():
        path = folder / f"unity-{command}.md"
        # Arguments are pasted into a here-document, which no text can end if it cannot guess the delimiter.
        delimiter = f"ARGUMENTS_{secrets.token_hex(8)}"
        text = prompt.render(
            command=command,
            description=description,
            unity=word,
            delimiter=delimiter,
            powershell=powershell,
        )
        if path.is_file() and not _unedited(path, written):
            kept.append(_copy_aside(path))
        # A skill beats a command, and the original template's deletes .claude/.
        if (skill := folder.parent / "skills" / path.stem / "SKILL.md").is_file():
            kept.append(_copy_aside(skill))
            skill.unlink()
        files.write_atomic(str(path), text)
        now_written[str(path)] = text
    return now_written, kept


def _copy_aside(path: Path) -> str:
    folder = Target(path.parent)
    beside = set_aside(folder, path.name, read_blob(path) or Blob(b""))
    write(folder, beside)
    return str(path.parent / beside.path)


def withdraw(written: dict[str, str]) -> list[str]:
    """Remove the commands that are as Unity wrote them; gives those."""
    removed = [path for path in written if _unedited(Path(path), written)]
    for path in removed:
        files.remove(path)
    return removed


def split_arguments(typed: str) -> list[str]:
    """Words as typed after a slash command. Nothing is expanded, and a target needs no quotes around its spaces."""
    typed = re.sub(r"(?<!\S)\\!(?!\S)", "!", typed)  # The client escapes a free-standing "!".
    words: list[str] = []
    path_start = None
    for word in _WORD.finditer(typed):
        if path_start is not None and not word[0].startswith("--"):
            words[-1] = typed[path_start : word.end()].replace("\\ ", " ")
            continue
        words.append((word["option"] or "") + (word["bare"] or word["double"] or word["single"] or ""))
        is_target = (
            word["bare"] and PATH_START.match(word[0]) and not {"--source", "--with", "--without"} & set(words[-2:-1])
        )
        path_start = word.start() if is_target else None
    return words


def _unedited(path: Path, written: dict[str, str]) -> bool:
    return str(path) in written and same_text(read_blob(path), Blob(written[str(path)].encode()))
