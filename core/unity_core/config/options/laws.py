from __future__ import annotations

from unity_core.config.keys import fold
from unity_core.config.options.option import MODES, Option, gains_members, loses_members, lowered, mode_option

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_core.laws import Law

OPTIONS = {
    "git_flow.protected_branches": Option(
        ["main", "master", "develop"], "Branches that Git Flow and the guard protect", weakens=loses_members
    ),
    "ip_boundary.trusted_hosts": Option(
        [], "Hosts, or host/owner prefixes, that may receive Unity's files", weakens=gains_members
    ),
    "read_before_edit.max_kilobytes": Option(64, "Past this size, read-before-edit only reminds", weakens=lowered),
}


def settings_of(laws: list[Law]) -> dict[str, Option]:
    """One for each LAW. LAWs of the same name share it, and the strictest gives the default."""
    strictest: dict[str, Law] = {}
    for law in laws:
        if _laxness(law) < _laxness(strictest.setdefault(fold(law.name), law)):
            strictest[fold(law.name)] = law
    return {f"laws.{law.name}": _setting_of(law) for law in strictest.values()}


def _laxness(law: Law) -> int:
    return MODES.index(law.default) if law.checked else len(MODES)


def _setting_of(law: Law) -> Option:
    if law.checked:
        return mode_option(law.default, law.rule)
    default = "off" if law.default == "off" else "advisory"
    return Option(default, law.rule, choices=MODES, weakens=lambda before, after: before != after and after == "off")
