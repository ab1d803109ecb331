"""One setting: its default, its meaning and the values it takes."""

from __future__ import annotations

_SWITCH_WORDS = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


class Option:
    """The default's type is the setting's type: a switch, a whole number, text or a list of texts."""

    def __init__(self, default: bool | int | str | list[str], about: str, choices: tuple[str, ...] = ()) -> None:
        self.default = default
        self.about = about
        self.choices = choices

    def clean(self, value: object) -> bool | int | str | list[str]:
        """The value that someone meant by what they typed or saved. ValueError says what is expected."""
        if isinstance(self.default, list):
            return [self._text(item) for item in (value if isinstance(value, list) else [value])]
        word = str(value).strip().lower()
        if isinstance(self.default, bool):
            if word not in _SWITCH_WORDS:
                raise ValueError("true or false")
            return _SWITCH_WORDS[word]
        if isinstance(self.default, int):
            if not word.removesuffix(".0").isdecimal():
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
