"""One file of settings: what it chooses, and what is wrong with it."""

from __future__ import annotations

import os
from collections.abc import Callable

from unity_core import files
from unity_core.config import keys, last_good
from unity_core.config.option import Option
from unity_core.errors import UnityError
from unity_core.project import CONFIG, LOCAL_CONFIG, Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    FindOption = Callable[[str], Option | None]

PROJECT, LOCAL = "project", "local"
# A later layer wins.
FILES = {PROJECT: CONFIG, LOCAL: LOCAL_CONFIG}
# JSON has no comments, so people write them as keys.
COMMENT_MARKS = ("$", "_", "//", "#")


class Layer:
    """`values` and `spellings` are by folded key. Where a value is wrong, the one in `earlier` holds."""

    def __init__(
        self, name: str, data: dict[str, Any], option_for: FindOption, earlier: dict[str, Any] | None = None
    ) -> None:
        self.name = name
        self.path = f".claude/{FILES[name]}"
        self.values: dict[str, Any] = {}
        self.spellings: dict[str, str] = {}
        self.errors: list[str] = []  # The file does not say what its author meant.
        self.warnings: list[str] = []
        for spelled, value in keys.entries(data):
            if value is not None and not any(part.startswith(COMMENT_MARKS) for part in spelled.split(".")):
                self._take(spelled, value, option_for, earlier or {})

    def _take(self, spelled: str, value: object, option_for: FindOption, earlier: dict[str, Any]) -> None:
        key = keys.fold(spelled)
        self.spellings.setdefault(key, spelled)
        option = option_for(key)
        if not option:
            if key in earlier:  # It is another feature's, which must still find its last good value.
                self.values[key] = earlier[key]
            return
        try:
            cleaned = option.clean(value)
        except ValueError as expected:
            self.errors.append(f"{spelled} in {self.path} must be {expected}, not {value!r}.")
            if key in earlier:
                self.values.setdefault(key, earlier[key])
        else:
            self.values[key] = self._with_namesake(key, option, cleaned) if key in self.values else cleaned

    def _with_namesake(self, key: str, option: Option, value: Any) -> Any:
        """The file has this key in two spellings."""
        first = self.values[key]
        if isinstance(value, list):
            return list(dict.fromkeys([*first, *value]))
        if first != value:
            self.warnings.append(f"{self.path} sets {self.spellings[key]} twice. The stricter value holds.")
        return first if option.weakens(first, value) else value


def load_layer(project: Project, name: str, option_for: FindOption) -> Layer:
    file = FILES[name]
    earlier = last_good.recall(project, file)
    try:
        data = read_file(project, name)
    except UnityError as error:
        layer = Layer(name, earlier, option_for)
        layer.errors.append(f"{error.problem} {error.fix}".strip())
        return layer
    layer = Layer(name, data, option_for, earlier)
    if layer.values != earlier:
        last_good.remember(project, file, layer.values)
    return layer


def read_file(project: Project, name: str) -> dict[str, Any]:
    """Raises UnityError if the file is damaged."""
    path = project.team_path(CONFIG) if name == PROJECT else project.path(FILES[name])
    try:
        data = files.read_object(path, object_pairs_hook=keys.merged)
    except OSError as error:
        raise UnityError(f"{path} cannot be read ({error.strerror}).", fix="Make it readable.") from None
    # A full disk or a crash leaves a file empty, and that is nobody's choice of the defaults.
    if (
        not data
        and os.path.exists(path)
        and not files.read_text(path).strip()
        and last_good.recall(project, FILES[name])
    ):
        raise UnityError(f"{path} is empty.", fix="Restore it, or write {} in it for the defaults.")
    return data
