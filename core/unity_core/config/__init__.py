"""A project's settings by dotted key: the defaults, under the project's file, under the user's own."""

from __future__ import annotations

from unity_core.config import keys
from unity_core.config.layers import FILES, PROJECT, Layer, load_layer
from unity_core.config.option import Option, loses_members
from unity_core.errors import UnityError
from unity_core.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar, Self


DEFAULT = "default"


class Config:
    """Each feature declares its `OPTIONS` in a subclass.

    Whatever is wrong with a file lands in `problems`, and its last good values hold.
    """

    OPTIONS: ClassVar[dict[str, Option]] = {}

    def __init__(self, layers: list[Layer], project: Project | None = None) -> None:
        self.layers = layers
        self.project = project

    @classmethod
    def load(cls, project: Project) -> Self:
        return cls([load_layer(project, name, cls.option_for) for name in FILES], project)

    @classmethod
    def of(cls, data: dict[str, Any], layer: str = PROJECT) -> Self:
        """The settings that one file with this content would give."""
        return cls([Layer(layer, data, cls.option_for)])

    @classmethod
    def option_for(cls, folded_key: str) -> Option | None:
        """What a value in a file is checked against."""
        return next((option for key, option in cls.OPTIONS.items() if keys.fold(key) == folded_key), None)

    def get(self, key: str) -> Any:
        chosen = self.chosen(key)
        return (self.OPTIONS.get(key) or self.options[key]).default if chosen is None else chosen

    def chosen(self, key: str) -> Any:
        """None if no file sets it."""
        folded = keys.fold(key)
        values = [layer.values[folded] for layer in self.layers if folded in layer.values]
        if values and key in self.OPTIONS and self.OPTIONS[key].weakens is loses_members:
            # Or a personal list would hide what the team protects later.
            return list(dict.fromkeys(member for members in values for member in members))
        return values[-1] if values else None

    def source(self, key: str) -> str:
        """`default`, `project` or `local`."""
        folded = keys.fold(key)
        return next((layer.name for layer in reversed(self.layers) if folded in layer.values), DEFAULT)

    @property
    def options(self) -> dict[str, Option]:
        """Every setting that this project has."""
        return self.OPTIONS

    def find(self, typed: str) -> str | None:
        """The key that a spelling means. This is the only lookup: commands, files and the guard must agree."""
        folded = keys.fold(typed)
        return next((key for key in self.options if keys.fold(key) == folded), None)

    def require(self, typed: str) -> str:
        if key := self.find(typed):
            return key
        raise UnityError(
            f"There is no setting named {typed!r}.{self._suggestion(typed)}",
            fix="See them all with:  unity config list",
        )

    @property
    def errors(self) -> list[str]:
        return [error for layer in self.layers for error in layer.errors]

    @property
    def problems(self) -> list[str]:
        """All that the user should be told about the settings."""
        held = [f"{error} The last good settings hold." for error in self.errors]
        warnings = [warning for layer in self.layers for warning in layer.warnings]
        known = {keys.fold(key) for key in self.options}
        unknown = [
            f"{spelled} in {layer.path} is not a setting, so it does nothing.{self._suggestion(spelled)}"
            for layer in self.layers
            for spelled in [spelled for key, spelled in layer.spellings.items() if key not in known][:10]
            if not self.is_dormant(keys.fold(spelled))
        ]
        return held + warnings + unknown

    def is_dormant(self, folded_key: str) -> bool:
        """Whether it is a setting of a part that is not installed."""
        return False

    def _suggestion(self, typed: str) -> str:
        import difflib

        near = difflib.get_close_matches(typed[:200].lower(), self.options, 1)
        return f" Did you mean {near[0]}?" if near else ""
