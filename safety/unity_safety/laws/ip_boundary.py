"""Staging or pushing framework and private files, except for a trusted host."""

from unity_core.errors import UnityError
from unity_safety.laws import outgoing
from unity_safety.laws.boundary import SETTINGS_FILES, Boundary, restricted
from unity_safety.laws.call import ToolCall
from unity_safety.laws.rulings import Ruling
from unity_safety.laws.write import LEAVING
from unity_shell.effects import Push, Stage
from unity_shell.marks import is_known


def check(call: ToolCall, law: Ruling) -> None:
    for effect in call.effects:
        if not isinstance(effect, (Stage, Push)) or not effect.checkout:
            continue
        boundary = Boundary(call.project, call.action.config, effect.checkout)
        if not boundary.applies:
            continue
        try:
            if isinstance(effect, Stage):
                advice = boundary.against_staging(_new_files(boundary, effect))
            else:
                advice = _against_pushing(call, boundary, effect)
        except UnityError as error:
            law.cannot_tell(error.problem)
        else:
            if advice:
                law.broken(advice)


def check_commit(call: ToolCall, law: Ruling) -> None:
    kept = [write for write in call.writes if write.kind not in LEAVING]
    names = [write.name for write in kept if write.creates or not write.name.endswith(SETTINGS_FILES)]
    found = restricted(call.project, dict.fromkeys(names), ".claude")
    if found and call.commit and not Boundary(call.project, call.action.config, call.commit.root).has_trusted_remote():
        for name in found:
            law.broken(f"{name} must stay out of git. Take it out of the commit, and replace any key in it.", name)


def _new_files(boundary: Boundary, stage: Stage) -> list[str]:
    if not stage.ignored and boundary.ignores_all():
        return []
    return outgoing.new_files(stage, boundary.claude_folder)


def _against_pushing(call: ToolCall, boundary: Boundary, push: Push) -> str:
    if not push.sources or not is_known(remote := outgoing.remote_of(push)):
        return ""
    uncommitted = []
    if outgoing.commits_first(call, push):
        uncommitted = outgoing.staged(push)
        for stage in outgoing.stages_before(call, push):
            uncommitted += _new_files(boundary, stage)
    return boundary.against_pushing(remote, outgoing.revisions_of(push), uncommitted)
