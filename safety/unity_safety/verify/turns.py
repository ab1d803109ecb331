"""The check before a turn ends. The session's state has the files as they were before the work that is unchecked."""

from unity_safety.action import Actor, Verdict
from unity_safety.verify.changes import Snapshot
from unity_safety.verify.running import ProjectCheck

STATE = "verify"
MAX_RETURNS = 3
# A turn that is interrupted has no end, so its changes stay due.
DONE, DUE, RUNNING = "done", "due", "running"


def at_start(actor: Actor, verdict: Verdict) -> None:
    check, state = ProjectCheck(actor.project, actor.config), actor.session.read(STATE)
    if state.get("step") == RUNNING:
        verdict.notices.append("Unity: the check was cut off at the end of the last turn, so that work is unchecked.")
    is_due = state.get("step") in (DUE, RUNNING) and state.get("root") == check.root
    if is_due:  # Some clients give a failed check back to the model as a new prompt.
        _save(actor, DUE, Snapshot(**state["before"]), state.get("returns", 0))
    else:
        _save(actor, DUE, check.snapshot())


def at_end(actor: Actor, verdict: Verdict) -> None:
    """A denial sends the model back to work."""
    check, state = ProjectCheck(actor.project, actor.config), actor.session.read(STATE)
    now = check.snapshot()
    before = Snapshot(**state["before"]) if state else Snapshot(now.commit, {})
    if state and state["root"] != check.root:  # The session has entered a worktree.
        before = Snapshot(before.commit, {})
    changed = now.changed_since(before, check.root, actor.config)
    if not changed or check.has_passed(now, changed):
        return _save(actor, DONE, now)
    if obstacle := check.why_it_cannot_run():
        verdict.notices.append(f"Unity: this work is not verified. {obstacle}")
        return _save(actor, DONE, now)
    returns = state.get("returns", 0)
    _save(actor, RUNNING, before, returns)
    result = check.run(now, changed, in_hook=True)
    if not result.passed and returns < MAX_RETURNS:
        advice = "The work is not done. Fix the cause, and do not weaken the check. If you cannot, tell the user why."
        verdict.deny(f"{check.failure(result)}\n{advice}")
        return _save(actor, DUE, before, returns + 1)
    if not result.passed:
        verdict.notices.append(f"Unity: this work is not verified, after {MAX_RETURNS} tries. {check.outcome(result)}")
    _save(actor, DONE, check.snapshot())


def _save(actor: Actor, step: str, before: Snapshot, returns: int = 0) -> None:
    state = {"step": step, "root": actor.project.work_root, "before": vars(before), "returns": returns}
    actor.session.write(STATE, state)
