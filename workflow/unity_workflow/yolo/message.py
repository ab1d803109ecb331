"""The message of a task's commit: the model's, in the repository's style, and then the user's own words."""

import re
import textwrap

from unity_core import secrets
from unity_core.project import Project
from unity_core.wording import clip
from unity_workflow.laws.obey import commit_message
from unity_workflow.ledger.markdown import Task

SUBJECT_LENGTH = 72
MAX_WORDS = 20_000  # In characters.
# Git reads trailers only in the last paragraph.
_TRAILERS = r"\n\n((?:(?:[\w-]+|BREAKING CHANGE): .*(?:\n|\Z))+)\Z"


def for_task(project: Project, task: Task, given: str) -> str:
    """With no message given, the task's words are the subject too."""
    opening = given or clip(task.text, SUBJECT_LENGTH)
    words = [] if task.text in opening.split("\n") else [task.text]
    if task.parent:
        words.append(f"Part of: {task.parent.text}")
    body = clip("\n".join([*words, *task.notes]), MAX_WORDS)
    trailers = re.search(_TRAILERS, opening)
    parts = [opening[: trailers.start()], body, trailers[1]] if trailers else [opening, body]
    return commit_message(project, secrets.mask("\n\n".join(filter(None, parts)), project))


def wrapped(message: str) -> str:
    """The same words, for a hook that limits the length of a line."""
    subject, *body = message.split("\n")
    filled = (textwrap.fill(line, SUBJECT_LENGTH, break_long_words=False, break_on_hyphens=False) for line in body)
    return "\n".join([subject, *filled])
