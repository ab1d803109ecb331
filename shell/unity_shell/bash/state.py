"""One way that a shell may stand at some point in a script. States are never changed, only replaced."""

from __future__ import annotations

from unity_shell.limits import MAX_VARIABLES, Unreadable
from unity_shell.marks import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# How the last command ended. The sign is the outcome, and the size is how sure that is.
SUCCEEDED, LIKELY, EITHER, UNLIKELY, FAILED = 2, 1, 0, -1, -2
MAX_STATES = 16

Values = tuple[str, ...]


class State:
    """A variable is an array, empty when unset. `@` holds the arguments, and `DIRSTACK` the pushed folders."""

    def __init__(self, cwd: str | None, env: dict[str, str], variables: dict[str, Values]) -> None:
        self.cwd = cwd
        self.env = env
        self.variables = variables
        self.options: frozenset[str] = frozenset()
        self.traps: Values = ()
        self.status = EITHER
        self.leaving = ""  # exit, return, break or continue.
        # On a branch that should not be taken. It is checked all the same, as the guard may be wrong about that.
        self.improbable = False
        self.unexpected = False  # It was the latest test that made it so.
        self.chosen = False  # Past a test that may go either way, in this round of a loop.

    def but(self, **changes: Any) -> State:
        state = object.__new__(State)
        state.__dict__ = self.__dict__ | changes
        return state

    def get(self, name: str) -> Values:
        if name in self.variables:
            return self.variables[name]
        return (self.env[name],) if name in self.env else ()

    def table(self, name: str) -> dict[str, str]:
        """An array by its keys, which are kept in the variable `name[]` once they are not just 0, 1, 2."""
        values = self.get(name)
        keys = self.get(f"{name}[]")
        return dict(zip(keys if len(keys) == len(values) else map(str, range(len(values))), values, strict=True))

    def assign(self, name: str, values: Values, *, export: bool = False) -> State:
        if len(self.variables) > MAX_VARIABLES:
            raise Unreadable(f"it sets more than {MAX_VARIABLES:,} variables")
        env = self.env
        if values and (export or name in env or "allexport" in self.options):
            env = env | {name: values[0]}
        elif name in env:
            env = {other: value for other, value in env.items() if other != name}
        return self.but(variables=self.variables | {name: values}, env=env)

    def moved_to(self, cwd: str | None) -> State:
        return self.assign("OLDPWD", (self.cwd or UNKNOWN,)).assign("PWD", (cwd or UNKNOWN,)).but(cwd=cwd)


def branch(states: list[State], succeeded: bool) -> list[State]:
    """The states in which the last command ended that way."""
    sign = 1 if succeeded else -1
    return [
        state.but(
            status=SUCCEEDED * sign,
            improbable=state.improbable or state.status * sign == UNLIKELY,
            unexpected=state.status * sign == UNLIKELY,
            chosen=state.chosen or state.status * sign <= EITHER,
        )
        for state in states
        if not state.leaving and state.status * sign != FAILED
    ]


def is_decided(states: list[State]) -> bool:
    """Whether the last command would most likely end the same way in all of them."""
    statuses = [state.status for state in states if not state.leaving]
    return all(status > EITHER for status in statuses) or all(status < EITHER for status in statuses)


def settle(states: list[State]) -> list[State]:
    """Drop the states that add nothing, so that branches do not multiply."""
    if len(states) < 2:
        return states
    if any(not (state.improbable or state.leaving) for state in states):
        states = [state for state in states if not state.improbable]
    kept: list[State] = []
    for state in states:
        for index, other in enumerate(kept):
            if _outline(state) == _outline(other):
                status = state.status if state.status == other.status else EITHER
                kept[index] = other.but(status=status, chosen=state.chosen and other.chosen)
                break
        else:
            kept.append(state)
    if len(kept) <= MAX_STATES:
        return kept
    groups: dict[tuple[str, str | None], list[State]] = {}
    for state in kept:
        groups.setdefault((state.leaving, state.cwd), []).append(state)
    if len(groups) > MAX_STATES:
        groups = {(way, None): [state for state in kept if state.leaving == way] for way, _ in groups}
    return [_merged(group) for group in groups.values()]


def _outline(state: State) -> tuple[object, ...]:
    # Tuples compare by identity first, so variables that two states share cost nothing.
    return state.cwd, state.leaving, state.improbable, state.options, state.traps, state.variables


def _merged(states: list[State]) -> State:
    """One state that knows only what they all agree on."""
    merged = states[0]
    for name in {name for state in states for name in state.variables}:
        if any(state.get(name) != merged.get(name) for state in states):
            merged = merged.assign(name, (UNKNOWN,))
    cwd = merged.cwd if all(state.cwd == merged.cwd for state in states) else None
    traps = tuple(dict.fromkeys(trap for state in states for trap in state.traps))
    return merged.but(cwd=cwd, traps=traps, status=EITHER, improbable=all(state.improbable for state in states))
