"""Shortening text that may leave the machine. A secret that was cut in two would not be recognised later."""

from __future__ import annotations

import os
from functools import cached_property
from typing import TYPE_CHECKING

from unity_core.project import find_project

if TYPE_CHECKING:
    from unity_core.secrets import Masker

# Longer than any secret.
_READ_PAST = 32 * 1024


class Excerpts:
    def __init__(self, folder: str) -> None:
        self._folder = folder

    @cached_property
    def _masker(self) -> Masker:
        # Most text is short enough, and `list` cuts none.
        from unity_core.secrets import Masker

        return Masker(find_project(self._folder))

    def masked(self, text: str) -> str:
        return self._masker.mask(text)

    def start(self, text: str, limit: int, mark: str = " [...]") -> str:
        if len(text) <= limit:
            return text
        return self.masked(text[: limit + _READ_PAST])[:limit] + mark

    def end_of_file(self, path: str, limit: int, start: int = 0) -> str:
        """Of what was written after its first `start` bytes."""
        try:
            with open(path, "rb") as file:
                file.seek(max(start, file.seek(0, os.SEEK_END) - limit - _READ_PAST))
                text = file.read().decode("utf-8", "replace").strip()
        except FileNotFoundError:
            return ""
        return text if len(text) <= limit else self.masked(text)[-limit:]
