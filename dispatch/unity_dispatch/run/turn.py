"""What one headless call of the client came to, read from its stream of events."""

import re
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, TypedDict, cast

from unity_core import journal
from unity_dispatch.excerpts import Excerpts
from unity_dispatch.reports import NOT_RECORDED
from unity_dispatch.run.calls import ToolUse
from unity_dispatch.settle import Outcome

MAX_CALL_CHARACTERS = 240
# No later round would fare better after one of these.
_LASTING_STATUSES = (401, 402, 403, 404, 429)
_LASTING_ERRORS = ("authentication_failed", "billing_error", "rate_limit", "model_not_found")
# How the client begins what a PreToolUse hook said in refusing.
_HOOK_REFUSAL = re.compile(r"PreToolUse:\S+ hook")

# The client's own format, of which only a little is known.
Event = dict[str, Any]


class Result(TypedDict, total=False):
    is_error: bool
    subtype: str
    terminal_reason: str
    api_error_status: int | None
    result: str
    errors: list[str]
    total_cost_usd: float


@dataclass
class Turn:
    excerpts: Excerpts
    has_started: bool = False
    exit_code: int = 0
    stderr: str = ""
    # A background command that finishes starts another turn, so a call can have several results.
    result: Result = field(default_factory=lambda: Result())
    api_error: str | None = None
    idle_since: float | None = None
    # It tried to report `failed`, and that did not get through.
    lost_failure: bool = False
    _unanswered: dict[str, ToolUse] = field(default_factory=dict)
    _refused: dict[str, ToolUse] = field(default_factory=dict)
    _denied: dict[str, ToolUse] = field(default_factory=dict)

    def take(self, line: bytes) -> None:
        event = journal.parse_line(line)
        kind = event.get("type")
        if kind == "system":
            self.has_started = True
        elif kind == "assistant":
            self.api_error, self.idle_since = event.get("error"), None
            for block in _blocks(event, "tool_use"):
                self._unanswered[block["id"]] = ToolUse.of(block.get("name", ""), block.get("input", {}))
        elif kind == "user":
            for block in _blocks(event, "tool_result"):
                self._take_answer(block)
        elif kind == "result":
            self.result, self.idle_since = cast(Result, event), time.monotonic()
            for denial in event.get("permission_denials") or ():
                call = ToolUse.of(denial.get("tool_name", ""), denial.get("tool_input", {}))
                self._denied[denial.get("tool_use_id")] = self._refused.get(denial.get("tool_use_id"), call)

    def _take_answer(self, block: Event) -> None:
        if not (call := self._unanswered.pop(block["tool_use_id"], None)):
            return
        answer, failed = str(block.get("content")), block.get("is_error")
        if call.reports_failure and (failed or NOT_RECORDED in answer):
            self.lost_failure = True
        elif failed and _HOOK_REFUSAL.match(answer):
            self._refused[block["tool_use_id"]] = call
        elif not failed:
            for refused in self._refused.values():
                refused.was_replaced |= call.does_work or not refused.does_work

    @property
    def denied(self) -> list[ToolUse]:
        """The denied calls that the session found no way around."""
        return [call for call in self._denied.values() if not call.was_replaced]

    @property
    def reply(self) -> str:
        """The model's last words. After an error, `result` holds the error's text instead."""
        return "" if self.result.get("is_error") else str(self.result.get("result") or "")

    @property
    def denials(self) -> str:
        if not self.denied:
            return ""
        advice = "--allow grants a permission, but does not override the guard or another hook."
        return f"Tool calls were denied: {self._listed(self.denied)}. {advice}"

    @property
    def every_denial(self) -> list[str]:
        """A client that was killed gives no result, and then only a hook's refusals are known."""
        return self._shown((self._refused | self._denied).values())

    @property
    def failed_only_for_denials(self) -> bool:
        return self.finished and not self.lost_failure and bool(self.denied)

    def _shown(self, calls: Iterable[ToolUse]) -> list[str]:
        texts = (self.excerpts.start(call.text, MAX_CALL_CHARACTERS, "...)") for call in calls)
        return list(map(self.excerpts.masked, dict.fromkeys(texts)))

    def _listed(self, calls: Iterable[ToolUse]) -> str:
        return ", ".join(self._shown(calls))

    @property
    def finished(self) -> bool:
        """Whether the model ended its turn by itself."""
        return bool(self.result) and not self.result.get("is_error") and not self.was_killed

    @property
    def kind_of_failure(self) -> str:
        """The same for two turns that failed alike, however the model worded its calls and its reply."""
        if self.finished:
            return " ".join(sorted({call.text.split()[0] for call in self.denied}))
        return f"{self.exit_code} {self.result.get('terminal_reason')} {self.result.get('api_error_status')}"

    @property
    def is_hopeless(self) -> bool:
        lasting = self.result.get("api_error_status") in _LASTING_STATUSES or self.api_error in _LASTING_ERRORS
        return lasting and bool(self.result.get("is_error"))

    @property
    def was_killed(self) -> bool:
        """The client exits 128 + N after signal N, but 0 after SIGINT."""
        return not 0 <= self.exit_code < 128 or str(self.result.get("terminal_reason")).startswith("aborted")

    @property
    def is_over_budget(self) -> bool:
        return self.result.get("subtype") == "error_max_budget_usd"

    def outcome(self) -> Outcome:
        """What stands if the session did not report."""
        if self.was_killed:
            return Outcome(
                "exited", f"The client was interrupted or killed (exit code {self.exit_code}). {self.stderr}"
            )
        if not self.result:
            return Outcome("failed", f"The client exited with code {self.exit_code} and no result. {self.stderr}")
        if self.result.get("is_error"):
            # `subtype` says "success" even now.
            details = self.result.get("result") or " ".join(map(str, self.result.get("errors") or ()))
            return Outcome("failed", f"{self._error_kind()}: {details}")
        if self.lost_failure:
            return Outcome("failed", f"It tried to report `failed`, and that did not get through.\n\n{self.reply}")
        if self.denied:
            return Outcome("failed", f"{self.denials}\n\n{self.reply}")
        if self._denied:
            refused = f"It found another way after a hook refused these calls: {self._listed(self._denied.values())}"
            return Outcome("succeeded", f"{self.reply}\n\n{refused}")
        return Outcome("succeeded", self.reply)

    def _error_kind(self) -> str:
        reason = self.result.get("terminal_reason") or self.result.get("subtype")
        status = self.result.get("api_error_status")
        if status == 429 or self.api_error == "rate_limit":
            return "API error (rate limit)"
        if status in (401, 403) or self.api_error == "authentication_failed":
            return "API error (authentication)"
        return "API error" if reason == "api_error" else f"The client gave up ({reason})"


def _blocks(event: Event, kind: str) -> list[Event]:
    content = event.get("message", {}).get("content")
    return [block for block in content if block.get("type") == kind] if isinstance(content, list) else []
