"""Every hook: when the client starts it, and the steps that it runs.

`scripts/wiring` writes the template's settings from this table. Projects call a hook by its name, and an upgrade
switches them all at once, so a released name never goes.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from unity_hooks.event import Event

SHELL_TOOLS = "Bash|PowerShell|Monitor|mcp__.*"
EDIT_TOOLS = "Edit|Write|MultiEdit|NotebookEdit"
STATUS_LINE = "statusLine"
# The client otherwise redraws that line only for a new message, and a stall brings none.
REFRESH_SECONDS = 15
# If this step cannot run, the command is held. Any other broken step must not stop work.
GUARD_STEP = "guard.hook"


class Hook:
    """Each step is a module of this package with `run(event, reply)`, and is loaded only when its turn comes."""

    def __init__(
        self,
        events: list[str],
        steps: list[str],
        *,
        matcher: str = "",
        timeout: int = 30,
        needs_install: bool = True,
        handler: dict[str, object] | None = None,
    ) -> None:
        self.events = events
        self.steps = steps
        self.matcher = matcher
        self.timeout = timeout
        # Most keep state in `.claude/`, which they must not create in a folder that has no Unity, or no longer has.
        self.needs_install = needs_install
        self.handler = handler or {}  # More fields for the client.


HOOKS = {
    "session-start": Hook(
        ["SessionStart"],
        [
            "session.presence",
            "session.model_path",
            "session.fork",
            "session.start",
            "session.restore",
            "laws.index",
            "session.usage",
            "session.tidy",
            "undo.turns",
        ],
    ),
    "prompt": Hook(
        ["UserPromptSubmit"],
        [
            "session.presence",
            "session.delivery",
            "session.request_log",
            "yolo.report_step",
            "yolo.prompt",
            "session.request_scope",
            "session.usage",
            "session.state_refresh",
            "undo.turns",
            "laws.index",
        ],
    ),
    "command": Hook(
        ["UserPromptExpansion"],
        ["session.request_scope", "yolo.command", "session.persona_command", "session.skill_context", "undo.command"],
        matcher="*",
    ),
    "guard": Hook(
        ["PreToolUse"],
        [GUARD_STEP, "session.plan_mode", "laws.shell", "yolo.before_tool", "undo.saving"],
        matcher=SHELL_TOOLS,
        timeout=60,
        needs_install=False,
        handler={"onFailure": "block"},
    ),
    "before-edit": Hook(
        ["PreToolUse"], ["laws.edit", "yolo.before_tool", "undo.edits"], matcher=EDIT_TOOLS, needs_install=False
    ),
    "after-tool": Hook(
        ["PostToolUse"],
        ["laws.reads", "session.memory_sync", "session.ledger_edit", "undo.edits"],
        matcher=EDIT_TOOLS,
        needs_install=False,
    ),
    # Reads are the commonest call, and only a later edit needs their record, so the client does not wait for it.
    "after-read": Hook(["PostToolUse"], ["laws.reads"], matcher="Read", needs_install=False, handler={"async": True}),
    # Only after Unity's own commands. What the filter misses is delivered when the turn ends.
    "after-unity": Hook(
        ["PostToolUse", "PostToolUseFailure"],
        ["session.delivery"],
        matcher="Bash",
        timeout=120,
        handler={"if": "Bash(unity *)"},
    ),
    "snapshot": Hook(["PreCompact"], ["session.delivery", "session.fork", "session.snapshot"]),
    "stop": Hook(
        ["Stop"],
        [
            "session.delivery",
            "session.presence",
            "session.write_up",
            "session.usage",
            "yolo.report_step",
            "undo.turns",
            "yolo.stop",  # Last, since the next turn may start as soon as it has run.
        ],
        timeout=60,
    ),
    "stop-early": Hook(
        ["StopFailure", "Interrupt"],
        ["session.delivery", "yolo.cut_short", "session.write_up", "session.usage", "yolo.report_step", "undo.turns"],
    ),
    "yolo-wake": Hook(
        ["Stop", "StopFailure"],
        ["yolo.wake"],
        timeout=3700,
        needs_install=False,
        handler={"asyncRewake": True, "rewakeSummary": "YOLO continues", "rewakeMessage": "Unity:"},
    ),
    "session-end": Hook(
        ["SessionEnd"],
        [
            "session.delivery",
            "yolo.end",
            "session.presence",
            "session.write_up",
            "session.usage",
            "yolo.report_step",
            "undo.turns",
        ],
        timeout=10,
    ),
    "statusline": Hook([STATUS_LINE], ["session.statusline"], needs_install=False),
}

# Steps that run with tool calls and seldom have anything to do. Loading one takes longer than asking this.
ONLY_IF: dict[str, Callable[[Event], bool]] = {
    "session.plan_mode": lambda event: event.data.get("permission_mode") == "plan",
    "session.memory_sync": lambda event: "memory-templates" in event.edited_path.lower(),
    "session.ledger_edit": lambda event: event.edited_path.lower().endswith(".md"),
    "yolo.before_tool": lambda event: event.project.has_yolo_flag,
}


def client_settings() -> dict[str, object]:
    """The wiring as the client reads it. The installer replaces `unity-hook` with its absolute path."""
    groups: dict[str, list[dict[str, object]]] = {}
    settings: dict[str, object] = {"hooks": groups}
    for name, hook in HOOKS.items():
        handler = {"type": "command", "command": "unity-hook", "args": [name], "timeout": hook.timeout, **hook.handler}
        for event in hook.events:
            if event == STATUS_LINE:
                settings[event] = {
                    "type": "command",
                    "command": f"unity-hook {name}",
                    "refreshInterval": REFRESH_SECONDS,
                }
            elif hook.matcher:
                groups.setdefault(event, []).append({"matcher": hook.matcher, "hooks": [handler]})
            else:
                groups.setdefault(event, []).append({"hooks": [handler]})
    return settings
