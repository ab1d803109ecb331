"""What a client told a hook, in Unity's own terms, and what the hook answers. An adapter in `clients` fills it in."""

from functools import cached_property

from unity_safety.action import Action, Verdict
from unity_workflow.actor import WorkflowActor

# The client replaces longer context with its first 2,000 characters and a file path.
CONTEXT_CAP = 10_000


def length(text: str) -> int:
    """As the client counts it, in UTF-16 code units."""
    return len(text) if text.isascii() else len(text.encode("utf-16", "replace")) // 2 - 1


class Event(WorkflowActor):
    """A field that an event does not have keeps its default."""

    name = ""  # As in `wiring`.
    name_as_sent = ""
    interactive = False
    permission_mode = ""

    # A tool call, and its result.
    actions: list[Action]  # More than one for a patch.
    enclosing_call = ""  # The id of a command that the client carried out as this call, and that ends with it.
    tool_input: dict[str, object]  # All of it, for a person to judge.
    subagent_kind = ""
    lines_shown: tuple[int, int, int] | None = None  # By a read: the first, the last, and how many the file has.
    lines_shown_before: tuple[int, int | None] | None = None  # So not sent again: the first, and how many.
    text_before = ""  # Of an edited file.

    # A prompt.
    prompt = ""  # Empty for a notice that the client wrote.
    command = ""  # The slash command that the user typed.
    arguments = ""

    # The start and the end of a session.
    source = ""  # startup, resume, clear, compact or fork.
    trigger = ""  # Of a compaction.
    may_be_resumed = False  # A headless run has merely finished.
    was_cut_off = False  # An interactive session was told to end, or lost its terminal.

    # The end of a turn.
    last_reply = ""
    was_continued = False  # A hook made the turn go on.
    has_background_tasks = False
    awaits_subagents = False  # Their end will wake the model.
    scheduled_prompts: tuple[str, ...] = ()
    error = ""
    error_will_pass = False

    # The status line.
    model = ""
    figures: dict[str, float]

    @property
    def action(self) -> Action:
        return self.actions[0]

    @cached_property
    def user_prompt(self) -> str:
        """The prompt, if the user wrote it. Scheduled ones were listed when the last turn ended."""
        if self.prompt and (scheduled := self.session.read("scheduled").get("prompts")):
            from unity_core import secrets

            if secrets.mask(self.prompt.strip(), self.project) in scheduled:
                return ""
        return self.prompt


class Reply(Verdict):
    """Collects what the steps of one hook have to say."""

    text = ""  # Plain output, for the status line.
    wake = ""  # Starts a new turn.
    is_permitted: bool | None = None  # The user's answer to a request for permission. A refusal has a `reason`.
    answers: dict[str, str] | None = None  # To the model's questions, by question.

    def take(self, verdict: Verdict) -> None:
        self.decision, self.reason = verdict.decision, verdict.reason
        self.context += verdict.context
        self.notices += verdict.notices
