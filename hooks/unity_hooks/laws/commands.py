"""Going through a command's calls to git, gh, glab and unity in order, and putting each before its LAWs."""

from __future__ import annotations

from unity_hooks.laws import attribution, git_flow
from unity_hooks.laws.git_steps import GitStep, git_steps
from unity_hooks.shell.arguments import Arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.laws.rulings import Rulings
    from unity_hooks.shell.call import Call
    from unity_hooks.shell.effects import FileChange


def check(rulings: Rulings, calls: list[Call], writes: list[FileChange]) -> None:
    steps = git_steps(calls)
    # Which branch gh checks out cannot be known.
    if rulings.in_force(git_flow.LAW) and not any(git_flow.may_switch(call) for call in calls if call.name != "git"):
        git_flow.check_steps(rulings, steps)
    for position, step in enumerate(steps):
        _check_git(rulings, step, [each for each in steps[:position] if each.checkout == step.checkout], writes)
    for call in calls:
        if call.name in ("gh", "glab"):
            _check_pull_request(rulings, call)
        elif call.argv[:3] == ["unity", "tasks", "add"] and rulings.in_force("verbatim"):
            from unity_hooks.laws import verbatim

            verbatim.check(rulings, call)
        elif call.argv[:2] in (["unity", "config"], ["unity", "setup"]):
            from unity_hooks.laws import loosening

            loosening.check(rulings, call)


def moves_and_removals(calls: list[Call]) -> list[FileChange]:
    """What `git mv` and `git rm` do to files. The guard does not list it, since git can undo it."""
    return [change for step in git_steps(calls) for change in step.changes()]


def _check_git(rulings: Rulings, step: GitStep, earlier: list[GitStep], writes: list[FileChange]) -> None:
    if step.name in ("commit", "merge", "tag"):
        attribution.check(rulings, step.message)
    if not step.checkout or step.rehearsal:
        return
    if step.name in ("add", "push") and rulings.in_force("ip-boundary"):
        from unity_hooks.laws import boundary

        boundary.check(rulings, step, earlier)
    if step.name in ("commit", "push") and rulings.in_force("docs-before-push"):
        from unity_hooks.laws import docs

        docs.check(rulings, step, earlier, [rulings.inside(change.path) or "" for change in writes])


def _check_pull_request(rulings: Rulings, call: Call) -> None:
    texts = "-b --body -t --title --subject" + (" -d --description -m --message" if call.name == "glab" else "")
    arguments = Arguments(call.args, valued=f"{texts} -F --body-file -R --repo")
    if arguments.operands[:1] in (["pr"], ["mr"]):
        from_files = [call.read(path) for path in arguments.values("-F", "--body-file")]
        attribution.check(rulings, "\n".join([*arguments.values(*texts.split()), *from_files]))
        if arguments.operands[1:2] == ["merge"]:
            rulings.remind(git_flow.LAW, git_flow.REVIEW)
