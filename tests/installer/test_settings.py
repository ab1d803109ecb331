import json
import os
import random

import pytest

from tests.support.sandbox import BIN
from tests.support.upstream import handler
from unity_installer.plan import locating, settings

SHARED, LOCAL = ".claude/settings.json", ".claude/settings.local.json"
OWN_HOOK = {"type": "command", "command": "./lint.sh"}
OWN = {
    "model": "opus",
    "env": {"DISABLE_TELEMETRY": "0", "NAME": "Zoë"},
    "permissions": {"allow": ["Bash(make:*)"], "deny": ["Read(.env)"]},
    "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [OWN_HOOK]}]},
    "statusLine": {"type": "command", "command": "my-line"},
}


def located(event, value):
    key = settings.Key(("hooks", event))
    return locating.by_search({key: value}, {})[key]


def edit(project, name, change):
    data = project.read_json(name)
    change(data)
    project.write(name, data)


@pytest.mark.parametrize("name", [SHARED, LOCAL])
def test_everything_of_the_users_survives_and_uninstall_gives_back_the_bytes(repository, upstream, name):
    saved = b"\xef\xbb\xbf" + json.dumps(OWN, indent="\t").replace("\n", "\r\n").encode()
    repository.write(name, saved)
    repository.unity("install")
    assert settings.entries(OWN).items() <= settings.entries(repository.read_json(name)).items()
    local = repository.read_json(LOCAL)
    assert local.get("statusLine") in (None, OWN["statusLine"])
    assert local.get("env", OWN["env"]) == OWN["env"]
    assert local["hooks"]["PreToolUse"][-1]["hooks"][0]["command"].startswith(f"for u in {BIN}/unity-hook ")
    repository.unity("uninstall")
    assert (repository / name).read_bytes() == saved


def test_what_the_user_set_globally_is_not_overridden(repository, upstream, sandbox):
    sandbox.folder(".claude").write("settings.json", OWN | {"includeCoAuthoredBy": True})
    repository.unity("install")
    assert repository.read_json(SHARED).keys() == {"permissions"}
    assert repository.read_json(LOCAL).keys() == {"permissions", "hooks"}


def test_a_teams_file_is_complete_but_the_users_global_value_still_wins(repository, upstream, sandbox):
    sandbox.folder(".claude").write("settings.json", OWN)
    repository.unity("install", "--shared")
    assert repository.read_json(SHARED)["env"] == {"DISABLE_TELEMETRY": "1"}
    assert repository.read_json(LOCAL)["env"] == {"DISABLE_TELEMETRY": "0"}


def test_old_entries_go_new_ones_come_and_the_users_stay(app, upstream):
    edit(app, LOCAL, lambda data: data["hooks"]["PreToolUse"][0]["hooks"].append(OWN_HOOK))
    edit(app, LOCAL, lambda data: data["permissions"]["allow"].append("Bash(make:*)"))
    upstream.publish(
        {
            "settings.json": {"permissions": {"allow": ["Bash(unity note:*)"]}},
            "settings.local.json": {"hooks": {"Stop": [{"hooks": [handler("stop")]}]}},
        }
    )
    app.unity("update")
    local = app.read_json(LOCAL)
    assert local["permissions"]["allow"] == ["Bash(make:*)", "Bash(unity note:*)"]
    assert local["hooks"] == {
        "PreToolUse": [{"matcher": "Bash", "hooks": [OWN_HOOK]}],
        "Stop": [{"hooks": [located("Stop", handler("stop"))]}],
    }
    assert "statusLine" not in local


def test_a_changed_or_removed_value_is_respected_in_both_files(app):
    edit(app, SHARED, lambda data: data["env"].update(DISABLE_TELEMETRY="0"))
    edit(app, SHARED, lambda data: data.pop("permissions"))
    app.unity("update")
    assert app.read_json(SHARED)["env"] == {"DISABLE_TELEMETRY": "0"}
    assert "permissions" not in app.read_json(SHARED)
    assert not {"env", "permissions"} & app.read_json(LOCAL).keys()
    assert not app.unity_json("update")["changed"]


def test_a_tuned_hook_keeps_its_tuning_and_a_removed_one_comes_back(app, upstream):
    as_released = handler("guard", timeout=5) | {"command": "/old/unity-hook"}
    edit(app, LOCAL, lambda data: data["hooks"]["PreToolUse"][0]["hooks"][0].update(as_released))
    wiring = {"hooks": {"PreToolUse": [{"matcher": "Bash|Monitor", "hooks": [handler("guard", timeout=60)]}]}}
    upstream.publish({"settings.local.json": wiring})
    app.unity("update")
    tuned = located("PreToolUse", handler("guard", timeout=5))
    assert app.read_json(LOCAL)["hooks"] == {"PreToolUse": [{"matcher": "Bash|Monitor", "hooks": [tuned]}]}
    edit(app, LOCAL, lambda data: data.pop("hooks"))
    app.unity("update")
    assert len(app.read_json(LOCAL)["hooks"]["PreToolUse"]) == 1


def test_nothing_doubles_when_the_machines_state_is_lost(app):
    wired = app.read_json(LOCAL)
    app.write(LOCAL, app.read(LOCAL).replace(str(BIN), "/another/machine"))
    (app / ".claude/.unity-state/install.json").unlink()
    app.unity("update")
    assert json.loads(app.read(LOCAL).replace(" /another/machine/unity-hook", "")) == wired


def test_links_stay_links(repository, upstream, sandbox):
    elsewhere = sandbox.folder("dotfiles/claude")
    (repository / ".claude").symlink_to(elsewhere)
    (elsewhere / "settings.json").symlink_to(sandbox.folder("dotfiles").write("settings.json", {"model": "opus"}))
    repository.unity("install")
    assert (repository / ".claude").is_symlink() and (elsewhere / "settings.json").is_symlink()
    assert elsewhere.read_json("../settings.json").keys() == {"model", "permissions", "env", "attribution"}
    assert repository.git("status", "--porcelain") == "?? .gitignore"
    repository.unity("uninstall")
    assert (elsewhere / "settings.json").is_symlink() and elsewhere.read_json("settings.json") == {"model": "opus"}


def test_privacy_and_laws_follow_the_config_at_once(app):
    app.write(".claude/rules/unity.md", app.read(".claude/rules/unity.md") + "My note.\n")
    app.unity("config", "set", "privacy", "OFF")
    app.unity("config", "set", "Laws.No-Tests", "Enforce")
    assert not {"env", "attribution"} & (app.read_json(SHARED) | app.read_json(LOCAL)).keys()
    assert (
        app.read(".claude/rules/unity.md") == "# Index\n- no-tests (enforced): Write no tests.\n\nThe end.\nMy note.\n"
    )
    assert app.read_json(".claude/project-config.json") == {"privacy": False, "laws": {"no-tests": "enforce"}}
    assert not app.unity_json("update")["changed"]
    app.unity("config", "unset", "privacy")
    assert app.read_json(LOCAL)["env"] == {"DISABLE_TELEMETRY": "1"}


def random_settings(rng, tag):
    names = [f"{tag}{number}" for number in range(4)]
    hooks = [{"hooks": [{"type": "command", "command": name}]} for name in rng.sample(names, rng.randint(1, 3))]
    return {
        "env": {name: rng.choice("01") for name in rng.sample([*names, "BOTH"], rng.randint(1, 4))},
        "permissions": {"allow": rng.sample([*names, "both"], rng.randint(1, 4))},
        "hooks": {rng.choice(["Stop", "PreToolUse"]): hooks},
    }


def test_any_run_of_merges_ends_with_exactly_the_users_settings():
    rng = random.Random(1)
    for _ in range(300):
        own = random_settings(rng, "user")
        current, owned = own, {}
        for _ in range(3):
            wanted = settings.entries(random_settings(rng, "unity"))
            current, owned = settings.merge(current, owned, wanted)
            assert settings.entries(current) == wanted | settings.entries(own)
            assert settings.merge(current, owned, wanted) == (current, owned)
        assert settings.merge(current, owned, {})[0] == own


@pytest.mark.skipif(os.geteuid() != 0, reason="only root may give a file away")
def test_a_run_as_root_leaves_the_users_files_theirs(app, upstream):
    os.chown(path := app / ".claude/settings.local.json", 1234, 1234)
    upstream.publish({"settings.json": {"permissions": {"allow": ["Bash(ls)"]}}})
    app.unity("update")
    assert "Bash(ls)" in path.read_text() and (path.stat().st_uid, path.stat().st_gid) == (1234, 1234)
