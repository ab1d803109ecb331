"""The personas that users built with the original template's `/template`."""

import re
from collections.abc import Collection

from unity_core import files
from unity_installer.apply.changes import Change
from unity_installer.blobs import Blob
from unity_installer.plan.outcomes import Plan
from unity_installer.target import Target
from unity_workflow import persona

# Each is an agent made from one scaffold, which has these lines.
_SCAFFOLD = re.compile(r"^(Assistant = \S|\S.*_Accessibility\.js\s*$|## CODE ORDERS\b)", re.MULTILINE)
# They run to hundreds of lines, and Unity sends a voice with every session. So it only says where the text is.
VOICE = "You are {name}. Read .claude/{file} once, and take your manner of speaking from it.\n"


def built(target: Target, retired: Collection[str]) -> dict[str, str]:
    """Each one's name, and its file in `.claude/`."""
    taken = {persona.OFF, *persona.available(target.project)}
    found = {}
    for path in sorted(target.claude.glob("agents/*.md")):
        name, file = path.stem.lower(), f"agents/{path.name}"
        if file not in retired and name not in taken and _SCAFFOLD.search(files.read_text(str(path), 100_000)):
            found[name] = file
    return found


def plan_voices(target: Target, plan: Plan, personas: dict[str, str]) -> None:
    for name, file in personas.items():
        voice = f"{persona.FOLDER}/{name}.md"
        if not target.obstacle(voice):
            text = VOICE.format(name=name, file=file)
            plan.add(Change(f".claude/{voice}", None, Blob(text.encode())), detail=f"your persona: /unity {name}")
