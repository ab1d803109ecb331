"""What one headless call of the client came to, read from its stream of events."""

from __future__ import annotations

import time
from dataclasses import dataclass, field
from typing import Any

from unity_core import journal
from unity_dispatch.transcript import describe_call

# No later round would fare better after one of these.
_LASTING_STATUSES = (401, 402, 403, 429)
_LASTING_ERRORS = ("authentication_failed", "billing_error", "rate_limit")


@dataclass
class Turn:
    has_started: bool = False
    exit_code: int = 0
    stderr: str = ""
    # A background command that finishes starts another turn, so a call can have several results.
    result: dict[str, Any] = field(default_factory=dict)
    denied: dict[str, None] = field(default_factory=dict)
    api_error: str | None = None
    idle_since: float | None = None

    def take(self, line: bytes) -> None:
        event = journal.parse_line(line)
        kind = event.get("type")
        if kind == "system":
            self.has_started = True
        elif kind == "assistant":
            self.api_error, self.idle_since = event.get("error"), None
        elif kind == "result":
            self.result, self.idle_since = event, time.monotonic()
            for denial in event.get("permission_denials") or ():
                self.denied[describe_call(denial.get("tool_name", ""), denial.get("tool_input", {}))] = None

    @property
    def reply(self) -> str:
        """The model's last words. After an error, `result` holds the error's text instead."""
        return "" if self.result.get("is_error") else str(self.result.get("result") or "")

    @property
    def denials(self) -> str:
        advice = "--allow grants a permission, but lifts no refusal by the guard or another hook."
        return f"Tool calls were denied: {', '.join(self.denied)}. {advice}" if self.denied else ""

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

    def outcome(self) -> tuple[str, str]:
        """The status and summary that stand if the session did not report."""
        if self.was_killed:
            return "exited", f"The client was interrupted or killed (exit code {self.exit_code}). {self.stderr}"
        if not self.result:
            return "failed", f"The client exited with code {self.exit_code} and no result. {self.stderr}"
        if self.result.get("is_error"):
            # `subtype` says "success" even now.
            details = self.result.get("result") or " ".join(map(str, self.result.get("errors") or ()))
            return "failed", f"{self._error_kind()}: {details}"
        if self.denied:
            return "failed", f"{self.denials}\n\n{self.reply}"
        return "succeeded", self.reply

    def _error_kind(self) -> str:
        reason = self.result.get("terminal_reason") or self.result.get("subtype")
        status = self.result.get("api_error_status")
        if status == 429 or self.api_error == "rate_limit":
            return "API error (rate limit)"
        if status in (401, 403) or self.api_error == "authentication_failed":
            return "API error (authentication)"
        return "API error" if reason == "api_error" else f"The client gave up ({reason})"
