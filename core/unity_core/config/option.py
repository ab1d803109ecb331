"""One setting: its default, its meaning, the values it takes, and which changes of it loosen protection."""

from __future__ import annotations

from collections.abc import Callable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SWITCH_WORDS = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


def never(before: object, after: object) -> bool:
    return False


def changed(before: object, after: object) -> bool:
    return before != after


def switched_off(before: bool, after: bool) -> bool:
    return before and not after


def raised(before: int, after: int) -> bool:
    return after > before


def lowered(before: int, after: int) -> bool:
    return after < before


def loses_members(before: list[str], after: list[str]) -> bool:
    return not set(before) <= set(after)


def drops_members(before: list[str], after: list[str]) -> bool:
    """For a list that a personal one replaces. One that `loses_members` is added to."""
    return loses_members(before, after)


def gains_members(before: list[str], after: list[str]) -> bool:
    return not set(after) <= set(before)


class Option:
    """The default's type is the setting's type: a switch, a whole number, text or a list of texts.

    `weakens` is one of the functions above. The model needs the user's consent for a change that it is true of.
    """

    def __init__(
        self,
        default: bool | int | str | list[str],
        about: str,
        *,
        choices: tuple[str, ...] = (),
        weakens: Callable[[Any, Any], bool] = never,
        personal: bool = True,
    ) -> None:
        self.default = default
        self.about = about
        self.choices = choices
        self.weakens = weakens
        self.personal = personal  # Whether `--local` may set it.

    def clean(self, value: object) -> bool | int | str | list[str]:
        """The value that someone meant by what they typed or saved. ValueError says what is expected."""
        if isinstance(self.default, list) and self.choices:
            items = value if isinstance(value, list) else [value]
            value = [word for item in items for word in str(item).replace(",", " ").split()]
        if isinstance(self.default, list):
            return list(dict.fromkeys(self._text(item) for item in (value if isinstance(value, list) else [value])))
        word = str(value).strip().lower()
        if isinstance(self.default, bool):
            if word not in _SWITCH_WORDS:
                raise ValueError("true or false")
            return _SWITCH_WORDS[word]
        if isinstance(self.default, int):
            if not word.removesuffix(".0").isdecimal() or len(word) > 18:
                raise ValueError("a whole number, 0 or more")
            return int(word.removesuffix(".0"))
        return self._text(value)

    def _text(self, value: object) -> str:
        if not self.choices:
            if not isinstance(value, str):
                raise ValueError("text")
            return value.strip()
        if (word := str(value).strip().lower()) not in self.choices:
            raise ValueError("one of " + ", ".join(self.choices))
        return word
