"""What a model wants to do, and what Unity says to that, in one form for every client."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cached_property

from unity_core.clients import CLAUDE_CODE
from unity_core.project import Project, find_project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from unity_core.session import Session
    from unity_safety.config import SafetyConfig
    from unity_safety.guard_log import Stop
    from unity_shell.trace import Trace

RUN, WRITE, READ = "run", "write", "read"
OTHER = "other"  # A tool that is not the client's own. It may take a command, or SQL.
UNRELATED = "unrelated"  # A tool of the client that changes no file and runs no command, such as a web search.


class Actor:
    """The agent that acts, and where. The project, its settings and the session are looked up on first use."""

    def __init__(self, cwd: str, session_id: str = "", *, start_folder: str = "") -> None:
        self.cwd = cwd
        self.session_id = session_id
        self.start_folder = start_folder or cwd
        self.client = CLAUDE_CODE
        self.subagent = ""  # Its id; empty for the main agent.
        self.transcript = ""
        self.listens = True  # Words for the model reach it now, and start no new turn.
        self.ends_turn = False  # They would reach it, and make it go on.

    @cached_property
    def project(self) -> Project:
        return find_project(self.start_folder, self.cwd)

    @cached_property
    def config(self) -> SafetyConfig:
        from unity_safety.config import SafetyConfig

        return SafetyConfig.load(self.project)

    @cached_property
    def session(self) -> Session:
        from unity_core.session import Session

        return Session(self.project, self.session_id)

    @property
    def unattended(self) -> bool:
        """Whether nobody is there to answer a question."""
        return False


class Replacement:
    """`old` is None where the tool does not say which text goes, as for a notebook's cell."""

    def __init__(self, old: str | None, new: str, *, everywhere: bool = False) -> None:
        self.old = old
        self.new = new
        self.everywhere = everywhere


class Action:
    """One call of a tool, or one step of a patch.

    A write gives the file's whole `content`, or `replacements` in it, or an `addition` at its end. In a `rehearsal`
    only the verdict is wanted, so nothing is logged, counted, saved or used up.
    """

    def __init__(
        self,
        actor: Actor,
        kind: str,
        tool: str,
        *,
        command: str = "",
        language: str = "bash",
        sql: str = "",
        path: str = "",
        content: str | None = None,
        replacements: Sequence[Replacement] = (),
        addition: str | None = None,
        rehearsal: bool = False,
    ) -> None:
        self.actor = actor
        self.kind = kind
        self.tool = tool  # As the client calls it.
        self.command = command
        self.language = language  # bash or powershell.
        self.sql = sql
        self.path = path and os.path.join(actor.cwd, path)
        self.content = content
        self.replacements = replacements
        self.addition = addition
        self.rehearsal = rehearsal
        self.id = ""  # Under which the transcript has the call.
        self.arguments = ""  # Of another tool, as text.
        self.whole_call = ""  # As text, if it is no command. It is what a pass lets through.
        self.in_background = False
        self.is_opaque = False  # A program that Unity knows nothing of carries it out, and may do more than it says.
        self.as_sent: dict[str, Any] | None = None  # Passed on, unread, to the check of a team's own LAW.

    @property
    def project(self) -> Project:
        return self.actor.project

    @property
    def config(self) -> SafetyConfig:
        return self.actor.config

    @cached_property
    def real_path(self) -> str:
        return self.path and os.path.realpath(self.path)

    @cached_property
    def trace(self) -> Trace:
        """What the command would do. It is worked out once, for the guard, the LAWs and undo."""
        from unity_shell.follow import follow

        # The client gives this variable to hooks, but not to the model's shell.
        env = {name: value for name, value in os.environ.items() if name != "CLAUDE_PROJECT_DIR"}
        return follow(self.command, self.language, self.actor.cwd, env)


class Verdict:
    """Deny, ask or no decision, with what there is to say. There is no way to grant a permission."""

    def __init__(self) -> None:
        self.decision = ""
        self.reason = ""
        self.stops: list[Stop] = []  # The rules behind the decision.
        self.allowed_once = False  # The user let this command through, so no rule stops it.
        self.context: list[str] = []  # For the model.
        self.notices: list[str] = []  # For the user.

    def deny(self, reason: str) -> None:
        if self.decision != "deny":
            self.decision, self.reason = "deny", reason
        elif reason not in self.reason:
            self.reason += f"\n\n{reason}"

    def ask(self, reason: str) -> None:
        """One answer lets the whole call through, so the user is shown every reason."""
        if not self.decision:
            self.decision, self.reason = "ask", reason
        elif self.decision == "ask" and reason not in self.reason:
            self.reason += f"\n\n{reason}"
