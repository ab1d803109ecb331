"""Conditionals and loops."""

from collections.abc import Callable, Iterator

from unity_shell.bash import syntax
from unity_shell.bash.conditions import decide, is_sure
from unity_shell.bash.expansion import Expansion
from unity_shell.bash.interpreter import Shell
from unity_shell.bash.state import EITHER, State, branch, is_decided, settle
from unity_shell.marks import SOME, is_known
from unity_shell.repetition import rounds
from unity_shell.stream import Stream

MAX_ARGUMENT_ROUNDS = 12  # For a loop that goes through a script's arguments.


def follow_control(shell: Shell, node: syntax.Node, state: State) -> list[State]:
    expansion = shell.expansion(state)
    if isinstance(node, syntax.If):
        return _if(shell, node, state)
    if isinstance(node, syntax.Case):
        return _case(shell, node, expansion)
    if isinstance(node, syntax.For):
        return _for(shell, node, expansion)
    if isinstance(node, syntax.While):
        return _while(shell, node, state)
    assert isinstance(node, syntax.Test)
    words: list[str] = []
    for word in node.words:
        is_pattern = words[-1:] in (["="], ["=="], ["!="])
        words.append(expansion.pattern(word) if is_pattern else expansion.text(word))
    if any(isinstance(part, syntax.Arithmetic) for part in node.words[0]) and len(words) == 1:
        return [expansion.state.but(status=EITHER)]
    status = decide(words, shell.trace.disk, state.cwd, sure=is_sure(expansion.unset, shell.process), patterns=True)
    return [expansion.state.but(status=status)]


def _if(shell: Shell, node: syntax.If, state: State) -> list[State]:
    printed_before = len(shell.output.pieces)
    ends: list[State] = []
    states, certain = [state], True
    for choice in node.branches:
        tested = shell.redirected(choice.condition, states, shell.stdin, shell.aside())
        ends += [state for state in tested if state.leaving]
        certain = certain and is_decided(tested)
        ends += shell.alternative(choice.body, branch(tested, True), printed_before, certain=certain)
        states = branch(tested, False)
    return ends + shell.alternative(node.otherwise, states, printed_before, certain=certain)


def _case(shell: Shell, node: syntax.Case, expansion: Expansion) -> list[State]:
    from unity_shell.globbing import matches

    printed_before = len(shell.output.pieces)
    subject = expansion.text(node.subject)
    state = expansion.state
    ends: list[State] = []
    falling = False
    for arm in node.arms:
        patterns = [expansion.pattern(word) for word in arm.patterns]
        certain = is_known(subject + "".join(patterns)) and bool(shell.process.script or not expansion.unset)
        matched = any(matches(subject, pattern) for pattern in patterns)
        if matched or falling or not certain:
            ends += shell.alternative(arm.body, [state.but(unexpected=False)], printed_before, certain=certain)
            falling = arm.falls_through
            if not falling and ((matched and certain) or "*" in patterns):
                return ends
    return [*ends, state]


def _loop(
    states: list[State], items: Iterator[str], run_round: Callable[[str, list[State]], list[State]]
) -> list[State]:
    done: list[State] = []
    for item in items:
        ends = run_round(item, states)
        done = settle(done + [end for end in ends if end.leaving not in ("", "continue")])
        states = settle([end.but(leaving="") for end in ends if end.leaving in ("", "continue")])
    return [end.but(leaving="" if end.leaving == "break" else end.leaving, status=EITHER) for end in states + done]


def _for(shell: Shell, node: syntax.For, expansion: Expansion) -> list[State]:
    def run_round(item: str, states: list[State]) -> list[State]:
        for name in (node.name, *node.more_names):  # With several, each is taken to get every item.
            states = [state.assign(name, (item,)) for state in states]
        return shell.round(node.body, states)

    items = expansion.all_fields(node.words)
    return _loop([expansion.state], rounds(shell.trace, items), run_round)


def _while(shell: Shell, node: syntax.While, state: State) -> list[State]:
    reads = shell.stdin is not None and _reads(node.condition)
    left: list[State] = []

    def run_round(line: str, states: list[State]) -> list[State]:
        stdin = Stream(shell.trace.budget, line) if reads else shell.stdin
        tested = shell.redirected(node.condition, states, stdin, shell.output)
        left.extend(branch(tested, False))
        return shell.round(node.body, branch(tested, True))

    if shell.stdin and reads:
        lines = rounds(shell.trace, shell.stdin.text().replace("\0", "\n").splitlines() or [SOME])
    else:
        # With nothing to read, a second round shows what the first one's assignments lead to.
        lines = iter([""] * min(len(state.get("@")) + 2, MAX_ARGUMENT_ROUNDS))
    ends = _loop([state], lines, run_round)
    return ends if reads and ends else ends + left


def _reads(node: syntax.Node) -> bool:
    if isinstance(node, syntax.Pipeline):
        return _reads(node.stages[0])
    if isinstance(node, syntax.Block):
        return _reads(node.statements[0])
    if isinstance(node, syntax.Chain):
        return _reads(node.first)
    return isinstance(node, syntax.Simple) and bool(node.words) and syntax.plain(node.words[0]) == "read"
