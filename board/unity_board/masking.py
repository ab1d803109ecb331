"""Masking a session's words. Its secrets are those of the project that it runs in, which may not be the board's."""

from functools import cache

from unity_core.project import Project, find_project
from unity_core.secrets import Masker

# Masking comes before a cut and reads well past it, so that no secret is cut into something that looks harmless.
MASKED_PAST_CUT = 10_000


class Maskers:
    """Good for one rendering: each project's `.env` files are read once, when they are first needed."""

    def __init__(self, project: Project) -> None:
        self.own = Masker(project)
        self._known = {(project.root, project.work_root): self.own}
        self.project_at = cache(find_project)

    def masked(self, text: str, limit: int, folder: str | None) -> str:
        """`folder` is where the session runs. Another host has masked its own, and has none here."""
        whole = text[: limit + MASKED_PAST_CUT]
        if whole and folder and (theirs := self._of(self.project_at(folder))) is not self.own:
            whole = theirs.mask(whole)
        whole = self.own.mask(whole)
        return f"{whole[:limit]}\N{HORIZONTAL ELLIPSIS}" if whole[limit:] or text[limit + MASKED_PAST_CUT :] else whole

    def _of(self, project: Project) -> Masker:
        place = (project.root, project.work_root)
        if place not in self._known:
            self._known[place] = Masker(project)
        return self._known[place]
