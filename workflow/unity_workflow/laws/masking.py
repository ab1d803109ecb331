"""Telling the removal of a secret from any other change of words."""

import re
from functools import cached_property

from unity_core.project import Project
from unity_core.secrets import Masker

# What people and models write in a secret's place.
MASKS = r"(?i)[\[<](?:secret|redacted|masked|removed)[\]>]|\*{3,}|(?-i:\bREDACTED\b)"
MAX_LINE = 2000
MAX_MASKS = 4


class Masking:
    def __init__(self, project: Project) -> None:
        self._project = project

    @cached_property
    def masker(self) -> Masker:
        return Masker(self._project)

    def holds_secret(self, text: str) -> bool:
        return self.masker.mask(text) != text

    def only_hides(self, old: str, new: str) -> bool:
        """Whether `new` is `old` with a word masked, or with anything short in place of a secret that Unity knows."""
        if _fits(re.split(MASKS, new), old, gap=r"\S{4,}"):
            return True
        return self.holds_secret(old) and _fits(re.split(MASKS, self.masker.mask(old)), new, gap=".{0,40}")


def _fits(parts: list[str], text: str, gap: str) -> bool:
    """Whether the text is those parts with a gap between each two."""
    if not 1 < len(parts) <= MAX_MASKS or len(text) > MAX_LINE:
        return False
    if not (text.startswith(parts[0].strip()) and text.endswith(parts[-1].strip())):
        return False
    return re.fullmatch(rf" ?{gap} ?".join(re.escape(part.strip()) for part in parts), text) is not None
