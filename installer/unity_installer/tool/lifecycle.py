"""The tool itself: publishing a new environment, renewing it from the source, and removing it."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from unity_core import files, git, projects
from unity_core.claude import shell
from unity_core.claude.handlers import HOOK_PROGRAM
from unity_core.errors import UnityError
from unity_core.project import Project
from unity_installer import locking
from unity_installer.blobs import OWNER_ONLY
from unity_installer.doctor.guard_probe import FORBIDDEN, fire
from unity_installer.record import LOCAL_SETTINGS
from unity_installer.source import remote, tree
from unity_installer.source.location import VARIABLE, Source
from unity_installer.tool import environment, launchers, repair, slash_commands, windows
from unity_installer.tool.environment import TOOL_FILE, load_tool, program_in, scripts_of, tool_folder

PROGRAMS = ("unity-hook", "unity")
# Another bootstrap may still be filling an environment that is younger than this and was never published.
BUILD_SECONDS = 3600


def clone_commit(clone: Path) -> str | None:
    """None for a download that is no repository, even if it was unpacked inside one."""
    if not (clone / ".git").exists():
        return None
    return (git.run(str(clone), "rev-parse", "--verify", "HEAD") or "").strip() or None


def source_of_clone(clone: Path) -> Source | None:
    if named := os.environ.get(VARIABLE, "").strip():
        return Source.parse(named)
    if not clone_commit(clone):
        return None
    origin = (git.run(str(clone), "config", "--get", "remote.origin.url") or "").strip()
    return Source.parse(origin or str(clone), base=str(clone))


def publish(commit: str | None, source: Source | None) -> list[str]:
    """Make the running environment the tool. Gives the `.mine` files made of the user's own slash commands."""
    require_managed()
    with locking.held(tool_folder() / "lock", 300):
        earlier = load_tool()
        folder = environment.programs_folder()
        folder.mkdir(parents=True, exist_ok=True)
        for name in PROGRAMS:
            _check_is_ours(program_in(folder, name))
        commands, kept = slash_commands.publish(
            program_in(folder, "unity"), earlier.get("commands", {}), powershell=shell.is_powershell()
        )
        current = Path(sys.prefix).name
        state = {
            "format": 1,
            "source": source.url if source else earlier.get("source"),
            "commit": commit,
            "bin": str(folder),
            "commands": earlier.get("commands", {}) | commands,
            "environments": [*(name for name in earlier.get("environments", ()) if name != current), current],
        }
        files.write_atomic(str(tool_folder() / TOOL_FILE), files.dump_json(state), mode=OWNER_ONLY, durable=True)
        for name in PROGRAMS:
            _point(program_in(folder, name), program_in(scripts_of(Path(sys.prefix)), name))
        repair.write_script(folder)
        _prune(state["environments"])
    return kept


def upgrade(source: Source | None, ref: str | None, progress: remote.Reporter) -> tuple[remote.Revision, bool]:
    """The source's revision, and whether the tool had to change to match it."""
    require_managed()
    if source is None or source.gone:
        raise UnityError(
            f"The source, {source.name}, is gone." if source else "No source is set.",
            fix="Name one with:  unity upgrade --source URL",
        )
    revision = remote.resolve(source, ref, progress)
    if revision.commit == load_tool().get("commit") and _is_published():
        return revision, False
    from unity_installer.source import store  # GitPython is slow to load, and most runs fetch nothing.

    commit = store.fetch(source, revision, progress)
    with tempfile.TemporaryDirectory(prefix="unity-", ignore_cleanup_errors=True) as folder:
        tree.write_folder(commit.tree.files, Path(folder))
        progress(f"Building the tool from {source.name} ({revision.ref})...")
        try:
            built = environment.build(Path(folder))
        except environment.BuildError as error:
            raise UnityError(source.redact(str(error))) from None
    # The new tool checks itself, and only then takes over.
    done = subprocess.run(
        [*environment.unity_in(built), "bootstrap", "--commit", commit.id], capture_output=True, cwd=built
    )
    if done.returncode:
        if built.name not in load_tool().get("environments", ()):
            shutil.rmtree(built, ignore_errors=True)
        said = "\n".join(done.stderr.decode(errors="replace").strip().splitlines()[-5:])
        raise UnityError(f"The new tool does not work:\n{said}")
    return revision, True


def check_guard() -> None:
    """A guard that cannot run blocks every shell command in every project, so such a tool is never published."""
    hook = program_in(scripts_of(Path(sys.prefix)), HOOK_PROGRAM)

    def answer(command: str) -> bytes | None:
        done = fire([str(hook), "guard"], sys.prefix, command)
        return None if done.returncode else done.stdout

    if answer("echo ok") != b"" or b'"deny"' not in (answer(FORBIDDEN) or b""):
        raise UnityError("Its guard gives the wrong answers.")


def dependents() -> list[Path]:
    """The known projects whose hooks run this tool."""
    return [
        Path(project.root)
        for project in map(Project, projects.known_roots())
        if HOOK_PROGRAM in files.read_text(project.path(LOCAL_SETTINGS)) or projects.has_user_hooks(project)
    ]


def remove() -> list[str]:
    """Gives what was removed. Backups and dispatch records are the user's, and stay."""
    removed = slash_commands.withdraw(load_tool().get("commands", {}))
    folder = environment.program("unity").parent
    files.remove(str(folder / repair.NAME))
    for name in PROGRAMS:
        program = environment.program(name)
        launchers.vacate(program)
        files.remove(str(program))
        removed.append(str(program))
    shutil.rmtree(tool_folder(), ignore_errors=True)
    if environment.WINDOWS:
        windows.remove_after_exit([tool_folder(), *folder.glob("unity*.exe.*.old")])
        return [*removed, f"{tool_folder()} (as soon as this command has ended)"]
    if tool_folder().exists():
        raise UnityError(f"Part of {tool_folder()} could not be removed.", fix="Delete that folder yourself.")
    with contextlib.suppress(OSError):
        tool_folder().parent.rmdir()
    return [*removed, str(tool_folder())]


def require_managed() -> None:
    if not environment.managed():
        raise UnityError(
            f"This copy of Unity, in {sys.prefix}, was not installed by install-globally.",
            fix="Renew or remove it with the installer that put it there (pip, pipx or uv).",
        )


def _is_published() -> bool:
    return list(load_tool().get("environments", ()))[-1:] == [Path(sys.prefix).name]


def _check_is_ours(program: Path) -> None:
    """Other software is called `unity` too."""
    if not program.exists():
        return
    with program.open("rb") as file:
        start = file.read(1 << 20)
    if b"unity_cli" not in start and b"unity_hooks" not in start:
        raise UnityError(f"{program} is another program.", fix="Move it aside, then run this again.")


def _point(link: Path, program: Path) -> None:
    temporary = Path(f"{link}{files.TEMP_SUFFIX}")
    temporary.unlink(missing_ok=True)
    if environment.WINDOWS:  # Symlinks need a privilege there, and a launcher works wherever it lies.
        shutil.copy2(program, temporary)
    else:
        temporary.symlink_to(program)
    launchers.put_in_place(temporary, link)


def _prune(published: list[str]) -> None:
    """Keep this environment, the one before it (a hook may be starting from it), and any that a process runs from."""
    commands = [" ".join(process.info["cmdline"] or ()) for process in psutil.process_iter(["cmdline"])]
    for folder in (tool_folder() / "environments").iterdir():
        abandoned = folder.name in published or time.time() - folder.stat().st_mtime > BUILD_SECONDS
        if abandoned and folder.name not in published[-2:] and not any(str(folder) in line for line in commands):
            shutil.rmtree(folder, ignore_errors=True)
