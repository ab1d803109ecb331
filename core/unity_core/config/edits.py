"""One change of one setting: the value that it leads to, and whether that loosens what binds the model."""

from __future__ import annotations

import json
from collections.abc import Sequence

from unity_core.config import Config, keys
from unity_core.config.layers import LOCAL, PROJECT, Layer
from unity_core.errors import UnityError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SET, ADD, UNSET = "set", "add", "unset"


class Edit:
    """`key` and `words` are as they were typed after `unity config ACTION`."""

    def __init__(self, action: str, key: str, words: Sequence[str] = (), *, local: bool = False) -> None:
        self.action = action
        self.key = key
        self.words = list(words)
        self.layer = LOCAL if local else PROJECT

    def value(self, config: Config) -> Any:
        """What the layer's file will hold; None for nothing. Raises UnityError if the change makes no sense."""
        key = config.require(self.key)
        option = config.options[key]
        if self.layer == LOCAL and not option.personal:
            raise UnityError(f"{key} changes files that the team shares, so it has no personal value.")
        if self.action == UNSET:
            return None
        typed: object
        if isinstance(option.default, list):
            present = _value_in(_up_to(config, self.layer), key, config) if self.action == ADD else []
            typed = [*present, *self._members()]
        elif self.action == ADD:
            raise UnityError(f"{key} is not a list.", fix=f"Change it with:  unity config set {key} VALUE")
        elif len(self.words) != 1:
            raise UnityError(f"{key} takes one value.", fix="Put quotes around a value that has spaces.")
        else:
            typed = self.words[0]
        try:
            return option.clean(typed)
        except ValueError as expected:
            raise UnityError(f"{key} must be {expected}, not {typed!r}.") from None

    def weakens(self, config: Config) -> bool:
        """For this user or for the team. A change that the command would refuse weakens nothing."""
        try:
            value, key = self.value(config), config.require(self.key)
        except UnityError:
            return False
        for top in (self.layer, LOCAL):
            before = _up_to(config, top)
            after = [_changed(layer, key, value, config) if layer.name == self.layer else layer for layer in before]
            if config.options[key].weakens(_value_in(before, key, config), _value_in(after, key, config)):
                return True
        return False

    def _members(self) -> list[object]:
        """A list is typed as one word for each member, or as one JSON list."""
        try:
            parsed = json.loads(self.words[0]) if len(self.words) == 1 else None
        except (ValueError, RecursionError):
            parsed = None
        return parsed if isinstance(parsed, list) else [word for word in self.words if word]


def _up_to(config: Config, top: str) -> list[Layer]:
    present = {layer.name: layer for layer in config.layers}
    names = (PROJECT, LOCAL) if top == LOCAL else (PROJECT,)
    return [present.get(name) or Layer(name, {}, config.option_for) for name in names]


def _value_in(layers: list[Layer], key: str, config: Config) -> Any:
    chosen = type(config)(layers).chosen(key)
    return config.options[key].default if chosen is None else chosen


def _changed(layer: Layer, key: str, value: object, config: Config) -> Layer:
    return Layer(layer.name, layer.values | {keys.fold(key): value}, config.option_for)
