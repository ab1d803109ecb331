"""Every hook: when the client starts it, and the steps that it runs.

`scripts/wiring` writes the template's settings from this table. Projects call a hook by its name, and an upgrade
switches them all at once, so a released name never goes.
"""

from unity_core.claude import EDIT_TOOLS, LEAVING_TOOL, MCP_PREFIX, SHELL_TOOLS

STATUS_LINE = "statusLine"
# The client otherwise redraws that line only for a new message, and a stall brings none.
REFRESH_SECONDS = 15
# For the hooks that may run the project's check. They time it themselves, since the client takes a timeout for a pass.
WITH_CHECK_SECONDS = 3700
JUDGED_BY_GUARD = (*SHELL_TOOLS, LEAVING_TOOL, f"{MCP_PREFIX}.*")
# If this step cannot run, the command is held. Any other broken step must not stop work.
GUARD_STEP = "before_tool.judge_command"


# Every other step belongs to the workflow, and does not run in a project without that part.
STEPS_OF_EVERY_PROJECT = (
    *("safety.", "context.", "model_path.", "before_tool.judge_", "after_tool.tell_undo", "session.mark_presence"),
    *("start.orient", "state_refresh.", "restore.", "commands.undo", "commands.choose_persona"),
    *("other_clients.", "board."),
)


def is_of_workflow(step: str) -> bool:
    return not step.startswith(STEPS_OF_EVERY_PROJECT)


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
            "safety.note_files_for_check",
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
        matcher="|".join(JUDGED_BY_GUARD),
        timeout=WITH_CHECK_SECONDS,
        needs_install=False,
        handler={"onFailure": "block"},
    ),
    "before-edit": Hook(
        ["PreToolUse"],
        ["before_tool.judge_tool", "before_tool.note_whose_changes"],
        matcher="|".join(EDIT_TOOLS),
        needs_install=False,
    ),
    # For a LAW's `tools`.
    "other-tool": Hook(
        ["PreToolUse"], ["before_tool.judge_tool"], matcher=f"^(?!({'|'.join([*JUDGED_BY_GUARD, *EDIT_TOOLS])}|Read)$)."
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
            "safety.run_check",
            "yolo.at_stop",  # Last, since the next turn may start as soon as it has run.
        ],
        timeout=WITH_CHECK_SECONDS,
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

# For `unity-hook client NAME`, by Claude Code's name for the event.
STEPS_IN_OTHER_CLIENTS = {
    "SessionStart": ["session.mark_presence", "other_clients.tell_laws", "usage.tidy", "safety.save_at_start"],
    "UserPromptSubmit": [
        "session.mark_presence",
        "other_clients.tell_laws",
        "safety.save_at_start",
        "safety.note_files_for_check",
    ],
    "PreToolUse": [GUARD_STEP, "before_tool.note_printed", "other_clients.hold_back_words"],
    "PostToolUse": ["other_clients.look_back", "after_tool.tell_laws", "after_tool.tell_undo"],
    "PostToolUseFailure": ["other_clients.look_back"],
    "PreCompact": ["other_clients.forget_laws"],
    "Stop": ["safety.save_at_end", "safety.run_check"],
    "SessionEnd": ["session.mark_presence", "safety.save_at_end"],
}


def client_settings(*, with_workflow: bool = True) -> dict[str, object]:
    """The wiring as the client reads it. The installer replaces `unity-hook` with the way to find it."""
    groups: dict[str, list[dict[str, object]]] = {}
    settings: dict[str, object] = {"hooks": groups}
    for name, hook in HOOKS.items():
        if not with_workflow and all(map(is_of_workflow, hook.steps)):
            continue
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
