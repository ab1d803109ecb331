"""Changes to what binds the model: the guard's settings, the LAWs, Unity itself, and the user's passes."""

import os
from collections.abc import Iterable, Iterator

from unity_core.config import keys
from unity_core.config.option import never
from unity_core.paths import is_within
from unity_core.project import CONFIG, LAST_GOOD, LAWS_FILE, LOCAL_CONFIG, OWN_LAWS, PASSES, find_project
from unity_safety.guard.finding import Finding, spelled
from unity_safety.guard.scene import Scene
from unity_safety.laws.terms import names_a_check
from unity_shell import effects, paths
from unity_shell.marks import is_known

_GUARD_KEYS = ("guard.", keys.fold("git_flow.protected_branches"))
# The LAWs depend on these, so they are held even with the guard off.
_LAW_FILES = (CONFIG, LOCAL_CONFIG, LAWS_FILE, OWN_LAWS, LAST_GOOD)
_SWAPS_RULES = ("--source", "--with", "--without")


def check(scene: Scene) -> Iterator[Finding]:
    guarded = set(scene.effects) if scene.in_force("guard-off") else set()
    for effect in scene.trace.effects:
        for rules, target in _weakened(scene, effect):
            for rule in [rule for rule in rules if rule != "guard-off" or effect in guarded][:1]:
                yield Finding(rule, target, effect.call)


def _weakened(scene: Scene, effect: effects.Effect) -> Iterator[tuple[list[str], str]]:
    """Each thing that the effect weakens, with the rules against that. The first that is in force counts."""
    if isinstance(effect, effects.SettingChange):
        if rules := _rules_for_setting(scene, effect):
            yield rules, spelled(effect.call)
    elif isinstance(effect, effects.UnityRemoval):
        yield ["guard-off", "loosening"], spelled(effect.call)
    elif isinstance(effect, effects.UnityCommand):
        command, action, *_ = [*effect.words, "", ""]
        if (command == "guard" and not is_known(action)) or (action == "allow" and _may_be(command, "guard")):
            yield ["own-pass"], spelled(effect.call)
        elif _sends(effect):
            yield ["sending"], spelled(effect.call)
        elif _swaps_rules(effect) or (command == "client" and _may_be(action, "remove")):
            yield ["guard-off", "loosening"], spelled(effect.call)
    else:
        for path in _changed_paths(scene, effect):
            if scene.places.binds(path):
                yield _rules_for_path(scene, path), path


def _sends(effect: effects.UnityCommand) -> bool:
    command, action, *_ = [*effect.words, "", ""]
    if command == "notify":
        return bool(action) or "--off" in effect.options
    # With options and no command, `unity dispatch` starts one, and an unknown word is an option's value.
    return command == "dispatch" and (action == "pr" or not (is_known(action) or effect.options))


def _swaps_rules(command: effects.UnityCommand) -> bool:
    """Whether it takes the template or the tool from another source or branch, or changes the overlays."""
    words, options = command.words, command.options
    if words[:1] == ["slash"]:
        typed = (command.call.stdin or "").split()
        words = words[1:] + [word for word in typed if not word.startswith("-")]
        options = options + [word for word in typed if word.startswith("-")]
    if not words or words[0] not in ("install", "update", "upgrade") or "--dry-run" in options:
        return False
    first = "".join(words[1:2])
    names_branch = first not in ("", "main") and not first.startswith((".", "/", "~")) and not paths.has_drive(first)
    return names_branch or any(option.partition("=")[0] in _SWAPS_RULES for option in options)


def _may_be(word: str, wanted: str) -> bool:
    return word == wanted or not is_known(word)


def _rules_for_setting(scene: Scene, change: effects.SettingChange) -> list[str]:
    config, folder = scene.config, change.call.cwd
    if folder and (project := find_project(folder)).installed and project.root != scene.project.root:
        config = config.load(project)
    key = keys.fold(change.edit.key)
    if change.known and not change.edit.weakens(config):
        return []
    if not is_known(key):
        return ["guard-off", "loosening"]
    if not change.known and ((found := config.find(key)) is None or config.options[found].weakens is never):
        return []
    rules = ["guard-off"] if key.startswith(_GUARD_KEYS) else []
    return rules if key.startswith("guard.") else [*rules, "loosening"]


def _changed_paths(scene: Scene, effect: effects.Effect) -> Iterator[str]:
    if isinstance(effect, effects.GitFileChange):
        effect = effect.change
    if isinstance(effect, effects.FileChange):
        takes_effect = effect.kind in ("delete", "move", "permissions") or not os.path.isdir(effect.path)
        # Another rule has more to say about deleting a folder that holds `.claude`.
        if takes_effect and not _holds_claude_folder(scene, effect.path) and not _is_new_law(scene, effect):
            yield effect.path
    elif isinstance(effect, effects.Creation):
        if _lies_in(scene, effect.path, [PASSES]):
            yield effect.path
    elif isinstance(effect, effects.FolderCopy):
        yield from _copied_over(scene, effect)
    elif isinstance(effect, effects.Discard) and effect.revision:
        named = [spec for spec in effect.pathspecs if "/.claude" in spec.lower()]
        yield from (spec for spec in named if os.path.lexists(spec))


def _copied_over(scene: Scene, copy: effects.FolderCopy) -> Iterator[str]:
    start = paths.join(paths.key(copy.destination), "")
    for bound in scene.places.binding:
        if is_within(start, bound):
            yield copy.destination
        elif bound.startswith(start) and os.path.lexists(paths.join(copy.source, bound.removeprefix(start))):
            yield paths.join(copy.destination, bound.removeprefix(start))


def _holds_claude_folder(scene: Scene, path: str) -> bool:
    holds = any(is_within(paths.key(folder), paths.key(path)) for folder in scene.places.claude_dirs)
    return holds and scene.in_force("claude-dir")


def _is_new_law(scene: Scene, change: effects.FileChange) -> bool:
    if not (is_known(change.path) and _lies_in(scene, change.path, [OWN_LAWS])) or os.path.lexists(change.path):
        return False

    text = change.text_after("")
    return text is not None and not names_a_check(text)


def _lies_in(scene: Scene, path: str, names: Iterable[str]) -> bool:
    places = [paths.join(folder, name) for folder in scene.places.claude_dirs for name in names]
    return any(is_within(paths.key(path), paths.key(place)) for place in places)


def _rules_for_path(scene: Scene, path: str) -> list[str]:
    if _lies_in(scene, path, [PASSES]):
        return ["own-pass"]
    if _lies_in(scene, path, [LAWS_FILE, OWN_LAWS]):
        return ["loosening"]
    law_files = [paths.join(folder, name) for folder in scene.places.claude_dirs for name in _LAW_FILES]
    holds_one = any(is_within(paths.key(file), paths.key(path)) for file in law_files)
    return ["guard-off", "loosening"] if holds_one or _lies_in(scene, path, _LAW_FILES) else ["guard-off"]
