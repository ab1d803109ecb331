"""Only the user relaxes a LAW or YOLO's limits. When the model tries, the user is asked, in every permission mode."""

from __future__ import annotations

from unity_core.config.options.option import MODES
from unity_hooks.laws.rulings import Rulings
from unity_hooks.shell.arguments import Arguments
from unity_hooks.shell.call import Call
from unity_hooks.shell.marks import readable

LIMITS = ("ip-boundary.", "read-before-edit.", "yolo.max")


def check(rulings: Rulings, call: Call) -> None:
    for typed, value in _settings([arg.strip().lower() for arg in call.args]):
        key = typed.replace("_", "-")
        law = key.removeprefix("laws.") if key.startswith("laws.") else ""
        weaker = rulings.in_force(law) and value not in MODES[: MODES.index(rulings.mode(law)) + 1]
        if weaker or key.startswith(LIMITS):
            rulings.leave_to_user(f"the setting {readable(typed)}")


def _settings(args: list[str]) -> list[tuple[str, str]]:
    arguments = Arguments(args, valued="--law --name --role --about --persona")
    if arguments.has("-h", "--help"):
        return []
    if args[0] == "setup":
        pairs = arguments.values("--law") + ["git-flow=off"] * arguments.has("--no-git-flow")
        return [(f"laws.{name.strip()}", mode.strip()) for name, _, mode in (pair.partition("=") for pair in pairs)]
    _, action, key, value, *_ = [*arguments.operands, "", "", ""]
    return [(key, value)] if action in ("set", "add", "unset") else []
