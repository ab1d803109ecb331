"""The settings in `.claude/project-config.json`, by dotted key."""

from __future__ import annotations

from unity_core import files
from unity_core.errors import UnityError
from unity_core.options import OPTIONS
from unity_core.options.option import Option
from unity_core.project import CONFIG, Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_KEY_DEPTH = 16


class Config:
    """What the user chose. Whatever is wrong with the file lands in `problems`, and the default applies."""

    def __init__(self, data: dict[str, Any], problems: list[str] | None = None) -> None:
        self.problems = problems or []
        self.chosen: dict[str, Any] = {}
        for key, value in flatten(data).items():
            if value is not None and (option := option_for(key)):
                try:
                    self.chosen[key] = option.clean(value)
                except ValueError as expected:
                    self.problems.append(f"{key} in .claude/{CONFIG} must be {expected}, not {value!r}.")

    def get(self, key: str) -> Any:
        return self.chosen.get(key, OPTIONS[key].default)


def option_for(key: str) -> Option | None:
    """A LAW is a setting too, but the template says which exist and what their defaults are."""
    if key.startswith("laws."):
        from unity_core.options.workflow import MODES

        return Option("off", "A LAW", MODES)
    return OPTIONS.get(key)


def flatten(data: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in data.items():
        key = prefix + name.strip().lower()
        flat |= (
            flatten(value, f"{key}.") if isinstance(value, dict) and key.count(".") < MAX_KEY_DEPTH else {key: value}
        )
    return flat


def load_config(project: Project) -> Config:
    try:
        return Config(files.read_object(project.path(CONFIG)))
    except (UnityError, OSError) as error:
        return Config({}, [str(error)])
