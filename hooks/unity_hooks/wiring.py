"""Every hook: when the client starts it, and the steps that it runs.

`scripts/wiring` writes the template's settings from this table. Projects call a hook by its name, and an upgrade
switches them all at once, so a released name never goes.
"""

from unity_core.claude import EDIT_TOOLS, LEAVING_TOOL, MCP_PREFIX, SHELL_TOOLS

STATUS_LINE = "statusLine"
# The client otherwise redraws that line only for a new message, and a stall brings none.
REFRESH_SECONDS = 15
# If this step cannot run, the command is held. Any other broken step must not stop work.
GUARD_STEP = "before_tool.judge_command"


class Hook:
    """Each step names a function of `(event, reply)` in `steps`. Its module is loaded only when its turn comes."""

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
            "session.mark_presence",
            "model_path.add_unity",
            "session.note_fork",
            "start.orient",
            "restore.after_compaction",
            "safety.tell_own_laws",
            "usage.record",
            "usage.tidy",
            "safety.save_at_start",
        ],
    ),
    "prompt": Hook(
        ["UserPromptSubmit"],
        [
            "session.mark_presence",
            "delivery.deliver_outbox",
            "session.log_request",
            "yolo.keep_report",
            "yolo.at_prompt",
            "session.end_finished_request",
            "usage.record",
            "state_refresh.tell_news",
            "safety.save_at_start",
            "safety.tell_own_laws",
        ],
    ),
    "command": Hook(
        ["UserPromptExpansion"],
        [
            "commands.set_scope",
            "commands.switch_yolo",
            "commands.choose_persona",
            "commands.add_context",
            "commands.undo",
        ],
        matcher="*",
    ),
    "guard": Hook(
        ["PreToolUse"],
        [GUARD_STEP, "before_tool.note_printed", "before_tool.note_whose_changes"],
        matcher="|".join([*SHELL_TOOLS, LEAVING_TOOL, f"{MCP_PREFIX}.*"]),
        timeout=60,
        needs_install=False,
        handler={"onFailure": "block"},
    ),
    "before-edit": Hook(
        ["PreToolUse"],
        ["before_tool.judge_edit", "before_tool.note_whose_changes"],
        matcher="|".join(EDIT_TOOLS),
        needs_install=False,
    ),
    "after-tool": Hook(
        ["PostToolUse"],
        ["after_tool.tell_laws", "after_tool.sync_memory", "after_tool.note_ledger_edit", "after_tool.tell_undo"],
        matcher="|".join(EDIT_TOOLS),
        needs_install=False,
    ),
    # Reads are the commonest call, and only a later edit needs their record, so the client does not wait for it.
    "after-read": Hook(
        ["PostToolUse"], ["after_tool.note_read"], matcher="Read", needs_install=False, handler={"async": True}
    ),
    # Only after Unity's own commands. What the filter misses is delivered when the turn ends.
    "after-unity": Hook(
        ["PostToolUse", "PostToolUseFailure"],
        ["delivery.deliver_outbox"],
        matcher="Bash",
        timeout=120,
        handler={"if": "Bash(unity *)"},
    ),
    "snapshot": Hook(["PreCompact"], ["delivery.deliver_outbox", "session.note_fork", "snapshot.save"]),
    "stop": Hook(
        ["Stop"],
        [
            "delivery.deliver_outbox",
            "session.mark_presence",
            "write_up.save",
            "usage.record",
            "yolo.keep_report",
            "safety.save_at_end",
            "yolo.at_stop",  # Last, since the next turn may start as soon as it has run.
        ],
        timeout=60,
    ),
    "subagent-stop": Hook(["SubagentStop"], ["safety.save_after_subagent"]),
    "stop-early": Hook(
        ["StopFailure", "Interrupt"],
        [
            "delivery.deliver_outbox",
            "yolo.at_early_stop",
            "write_up.save",
            "usage.record",
            "yolo.keep_report",
            "safety.save_at_end",
        ],
    ),
    "yolo-wake": Hook(
        ["Stop", "StopFailure"],
        ["yolo.wake"],
        timeout=3700,
        needs_install=False,
        handler={"asyncRewake": True, "rewakeSummary": "YOLO continues", "rewakeMessage": "Unity:"},
    ),
    # The client sends this once a dialog has been open for some seconds, so not to a user who is there.
    "yolo-stall": Hook(["Notification"], ["yolo.at_question"], matcher="permission_prompt|elicitation_dialog"),
    # It waits beside the client's own dialog, for as long as a user may be away.
    "permission": Hook(["PermissionRequest"], ["board.await_answer"], timeout=7 * 24 * 3600),
    "session-end": Hook(
        ["SessionEnd"],
        [
            "board.note_ending",
            "delivery.deliver_outbox",
            "yolo.at_session_end",
            "session.mark_presence",
            "write_up.save",
            "usage.record",
            "yolo.keep_report",
            "safety.save_at_end",
        ],
        timeout=10,
    ),
    "statusline": Hook([STATUS_LINE], ["statusline.draw"], needs_install=False),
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
