"""What the user told the original template, in the form that Unity reads. Once carried over, nothing is left to do."""

import copy
from collections.abc import Callable, Collection

from unity_core.config import keys
from unity_core.errors import UnityError
from unity_core.project import CONFIG, USER_FILE
from unity_installer.apply.changes import Change
from unity_installer.blobs import Blob
from unity_installer.original.layout import MOODS, PERSONAS
from unity_installer.plan import settings
from unity_installer.plan.merged_files import settings_change
from unity_installer.plan.outcomes import Plan
from unity_installer.plan.settings import Settings
from unity_installer.target import Target
from unity_workflow import persona
from unity_workflow.config import WorkflowConfig

GIT_FLOW_KEYS = ("enabled", "confirmed_at", "main_branch", "develop_branch", "custom_protected_branches")
LAW, BRANCHES = "laws.git-flow", "git_flow.protected_branches"
# It asked which command to start with; this one meant "no persona".
NO_PERSONA = "workflow"


def plan_carry_over(target: Target, built: Collection[str] = ()) -> Plan:
    """`built` names the user's own personas, which the same run brings over."""
    plan = Plan()
    _convert(target, plan, CONFIG, _git_flow, "your Git Flow choice is carried over")
    _convert(target, plan, USER_FILE, _user_details, "your details are carried over")
    if name := _persona(target, built):
        path = f".claude/{persona.STATE}"
        before = target.read(path)
        plan.add(Change(path, before, Blob(f"{name}\n".encode())), detail=f"your persona is carried over: {name}")
    return plan


def _convert(target: Target, plan: Plan, name: str, convert: Callable[[Settings], None], detail: str) -> None:
    if data := copy.deepcopy(_read(target, name)):
        convert(data)
        path = f".claude/{name}"
        plan.add(settings_change(path, target.read(path), data), detail=detail)


def _read(target: Target, name: str) -> Settings:
    try:
        return settings.parse(target.read(f".claude/{name}"), name)
    except (UnityError, OSError):
        return {}  # The run names the damage. The first one after its repair carries the file over.


def _git_flow(data: Settings) -> None:
    group = _group(data, "git_flow")
    old = {key: group.pop(key) for key in GIT_FLOW_KEYS if key in group}
    if not old:
        return
    if not group:
        del data["git_flow"]
    config = WorkflowConfig.of(data)
    enabled = str(old.get("enabled")).lower()
    if enabled in ("true", "false") and config.chosen(LAW) is None:
        keys.put(data, LAW, "enforce" if enabled == "true" else "off")
    custom = old.get("custom_protected_branches") or []
    named = [old.get("main_branch"), old.get("develop_branch"), *(custom if isinstance(custom, list) else [custom])]
    branches = list(dict.fromkeys([*config.get(BRANCHES), *filter(None, map(_text, named))]))
    if branches != config.get(BRANCHES):
        keys.forget(data, BRANCHES)
        keys.put(data, BRANCHES, branches)


def _user_details(data: Settings) -> None:
    """The old keys stay: the model may read the file, and nothing in it is in the way."""
    user = _group(data, "user")
    name = _text(user.get("name")) or _text(user.get("handle"))
    if not name or "name" in data:
        return
    data["name"] = name
    if role := _text(_group(data, "team_member").get("role")):
        data.setdefault("role", role)
    facts = {key: user.get(key) for key in ("handle", "pronouns")} | _group(data, "needs")
    told = [
        f"{key.replace('_', ' ')}: {_answer(value)}"
        for key, value in facts.items()
        if _answer(value) not in ("", name) and not key.endswith("_at")
    ]
    if told:
        data.setdefault("about", "; ".join(told))


def _persona(target: Target, built: Collection[str]) -> str | None:
    """The name to save, if Unity would not otherwise speak in the voice that the user chose."""
    if state := target.read(f".claude/{persona.STATE}"):
        saved = state.plain.decode(errors="replace").strip().lower()
        return None if saved in (*persona.available(target.project), *built) else MOODS.get(saved)
    chosen = _text(_group(_read(target, USER_FILE), "persona").get("default_activation")).lower().removeprefix("/")
    if chosen == NO_PERSONA:
        return persona.OFF
    return chosen if chosen in (*PERSONAS, *built) and chosen != persona.DEFAULT else MOODS.get(chosen)


def _group(data: Settings, name: str) -> Settings:
    group = data.get(name)
    return group if isinstance(group, dict) else {}


def _answer(value: object) -> str:
    """The model wrote this file, and may have saved an answer as a list."""
    return ", ".join(filter(None, map(_text, value))) if isinstance(value, list) else _text(value)


def _text(value: object) -> str:
    return value.strip() if isinstance(value, str) else ""
