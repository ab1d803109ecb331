"""The voice that the model speaks in: one short file per persona, and the user's choice among them."""

import os

from unity_core import files
from unity_core.errors import UnityError
from unity_core.parts import PERSONAS
from unity_core.project import USER_FILE, Project

DEFAULT = "unity"
OFF = "off"
STATE = ".persona-state"
FOLDER = "personas"
MAX_CHARACTERS = 1000
BOUNDS = "Tone only, fit for a workplace; never in code, commits or docs."


def available(project: Project) -> dict[str, str]:
    """Each persona's name and file."""
    folder = project.path(FOLDER)
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    return {name[:-3].lower(): os.path.join(folder, name) for name in names if name.lower().endswith(".md")}


def current(project: Project) -> str:
    """A persona's name, or "off". If the chosen one's file is gone, Unity is back."""
    if PERSONAS not in project.parts:
        return OFF
    name = files.read_text(project.path(STATE), 200).strip().lower()
    return name if name == OFF or (name and name in available(project)) else DEFAULT


def anchor(project: Project) -> str:
    """What the model is told about its voice; empty when the persona is off."""
    name = current(project)
    path = None if name == OFF else available(project).get(name)
    voice = files.read_text(path, MAX_CHARACTERS).strip() if path else ""
    return f"Persona: {voice} {BOUNDS}" if voice else ""


def checked(project: Project, name: str) -> str:
    project.require_part(PERSONAS)
    name = name.strip().lower()
    if name != OFF and name not in available(project):
        raise UnityError(
            f"There is no persona called {name!r}.",
            state=f"The persona is still {current(project)}.",
            fix=f"Choose one of: {', '.join([*available(project), OFF])}",
        )
    return name


def choose(project: Project, name: str) -> str:
    name = checked(project, name)
    files.write_atomic(project.path(STATE), f"{name}\n")
    return name


def create(project: Project, name: str, voice: str) -> str:
    """Save a new persona as a personal file, and give its path."""
    name, voice = name.strip().lower(), voice.strip()
    if not (name.replace("-", "").isalnum() and name[0] != "-" and len(name) <= 40):
        raise UnityError(f"{name!r} cannot name a persona.", fix="Use up to 40 letters, digits and hyphens.")
    if name == OFF or name in available(project):
        raise UnityError(f"The name {name!r} is taken.", state="Nothing was changed.", fix="Choose another name.")
    if not 0 < len(voice) <= MAX_CHARACTERS:
        raise UnityError(
            f"A voice takes 1 to {MAX_CHARACTERS} characters, not {len(voice)}: it is sent with every session.",
            state="Nothing was saved.",
        )
    path = project.path(FOLDER, f"{name}.md")
    files.write_atomic(path, f"{voice}\n")
    return path


def about_user(project: Project) -> str:
    """One line from what `/setup` saved; empty without it."""
    user = files.read_state(project.path(USER_FILE))
    known = [" ".join(str(user[key]).split())[:300] for key in ("name", "role", "about") if user.get(key)]
    return f"User: {'; '.join(known)}" if known else ""
