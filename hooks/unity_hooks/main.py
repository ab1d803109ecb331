"""`unity-hook NAME`: one process per event, which runs that event's steps in order."""

from __future__ import annotations

import sys

from unity_core import quick_json
from unity_hooks.event import CONTEXT_CAP, Event, Reply, length

# Each step is a module here with `run(event, reply)`.
HOOKS = {
    "session-start": ("presence", "model_path", "fork", "session_start", "restore", "usage", "tidy"),
    "prompt": ("presence", "request_log", "yolo.prompt", "usage", "state_refresh"),
    "command": ("yolo.command", "persona_command", "skill_context"),
    "guard": ("guard.hook", "laws.shell"),
    "before-edit": ("laws.edit",),
    "after-tool": ("laws.reads", "memory_sync", "ledger_edit"),
    "snapshot": ("fork", "snapshot"),
    "stop": ("yolo.stop", "presence", "write_up", "usage"),
    "stop-early": ("write_up", "usage"),
    "yolo-wake": ("yolo.wake",),
    "session-end": ("yolo.end", "presence", "write_up", "usage"),
    "statusline": ("statusline",),
}
# These keep state in `.claude/`, which they must not create in a folder that has no Unity, or no longer has.
NEED_AN_INSTALL = ("session-start", "prompt", "command", "snapshot", "stop", "stop-early", "session-end")
GUARD_STEP = "guard.hook"


def main() -> int:
    name = sys.argv[1] if len(sys.argv) == 2 else ""
    if name not in HOOKS:
        # Never 2: the client takes that as an order to block.
        print(f"usage: unity-hook NAME < event.json\nNAME is one of: {', '.join(HOOKS)}", file=sys.stderr)
        return 1
    reply = Reply()
    try:
        event = Event(quick_json.loads(sys.stdin.buffer.read().decode("utf-8", "replace").lstrip("\ufeff")))
    except (ValueError, AttributeError, RecursionError, OSError) as error:
        event = Event({"cwd": "."})
        _failed(HOOKS[name][0], event, reply, error)
    else:
        for step in HOOKS[name]:
            _run(step, event, reply, name in NEED_AN_INSTALL)
        if length("\n\n".join(reply.context)) > CONTEXT_CAP:
            _run("context", event, reply)
    if reply.wake:
        sys.stderr.buffer.write(reply.wake.encode("utf-8", "replace"))
        return 2
    sys.stdout.buffer.write(reply.render("PreToolUse" if reply.decision else event.name).encode("utf-8", "replace"))
    return 0


def _run(step: str, event: Event, reply: Reply, needs_install: bool = False) -> None:
    try:
        if not needs_install or event.project.installed:
            __import__(f"unity_hooks.{step}", fromlist=["run"]).run(event, reply)
    except Exception as error:
        _failed(step, event, reply, error)


def _failed(step: str, event: Event, reply: Reply, error: Exception) -> None:
    """A broken guard must not wave a command through; any other broken step must not stop work."""
    import traceback

    from unity_core import log

    summary = f"{type(error).__name__}: {error}"[:500]
    if step == GUARD_STEP:
        reply.ask(f"Unity's guard could not check this command ({summary}).")
    try:
        if event.project.installed:
            entry = {"step": step, "error": summary, "traceback": traceback.format_exc()[-2000:]}
            log.append(event.project.state_path(log.HOOK_FAILURES), entry)
    except Exception:
        print(f"unity-hook: {step} failed: {summary}", file=sys.stderr)
