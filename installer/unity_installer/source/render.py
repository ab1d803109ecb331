"""The only module that knows Copier."""

import tempfile
import warnings
from pathlib import Path

import copier
from ruamel.yaml import YAML

from unity_core import files, git, parts
from unity_core.errors import UnityError
from unity_core.project import LAWS_FILE
from unity_installer.blobs import EXECUTABLE, PLAIN, Blob
from unity_installer.record import Answers, is_framework_path
from unity_installer.source import tree
from unity_safety import laws
from unity_workflow.config import WorkflowConfig


def render(template: dict[str, Blob], answers: Answers) -> dict[str, Blob]:
    """The files that those of a template folder give, by path inside `.claude/`."""
    git.forget_inherited_repository()
    with tempfile.TemporaryDirectory(prefix="unity-") as scratch:
        folder, staging = Path(scratch, "template"), Path(scratch, "staging")
        tree.write_folder(template, folder)
        try:
            with warnings.catch_warnings(action="ignore"):
                copier.run_copy(
                    str(folder),
                    staging,
                    data={
                        "shared": answers.shared,
                        "parts": list(answers.parts),
                        "laws": _read_laws(folder / "laws.yml"),
                    },
                    defaults=True,
                    quiet=True,
                    settings=copier.Settings(),  # The user's own could trust the template and run its tasks.
                )
        except copier.errors.UnsafeTemplateError:
            raise UnityError("The template wants to run code (tasks or Jinja extensions); Unity allows none.") from None
        except Exception as error:  # A broken template can raise anything.
            raise UnityError(f"The template cannot be rendered: {type(error).__name__}: {error}") from None
        rendered = {}
        for path in sorted(staging.rglob("*")):
            top, _, name = path.relative_to(staging).as_posix().partition("/")
            if path.is_dir() and not path.is_symlink():
                continue
            if top != ".claude" or path.is_symlink() or not is_framework_path(name):
                raise UnityError(f"The template writes {path.relative_to(staging)}, which a template may not own.")
            rendered[name] = Blob(path.read_bytes(), EXECUTABLE if path.stat().st_mode & 0o100 else PLAIN)
    if not rendered:
        raise UnityError("The template has no files in .claude/.")
    listed = files.parse_object(rendered.get(LAWS_FILE, Blob(b"")).data, f"The template's {LAWS_FILE}")
    if LAWS_FILE in rendered:
        laws.parse_laws(listed, WorkflowConfig.CHECKS)
    if answers.parts != parts.ALL and "parts" not in listed:
        raise UnityError("This template cannot be installed in parts.", fix="Take a newer one, or add:  --parts all")
    return rendered


def _read_laws(path: Path) -> object:
    listed = (YAML(typ="safe").load(path) if path.exists() else None) or []
    for law in listed:
        # A fork may list a LAW that the tool has no check for.
        if isinstance(law, dict) and law.get("name") not in WorkflowConfig.CHECKS:
            law.pop("check", None)
    return listed
