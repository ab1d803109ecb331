"""`unity install --with`: a team's own files over the template."""

import json
import random

import pytest

from tests.support.upstream import GUIDE, picture
from unity_installer.blobs import Blob
from unity_installer.plan import settings
from unity_installer.record import Overlay, Template
from unity_installer.source import layers

CONFIG, LOCAL = ".claude/project-config.json", ".claude/settings.local.json"


def publish(folder, files):
    for name, content in files.items():
        folder.write(f".claude/{name}", content)
    return folder.commit() if (folder / ".git").exists() else None


@pytest.fixture
def team(sandbox):
    team = sandbox.repository("team")
    settings = {"permissions": {"allow": ["Bash(make:*)"]}, "env": {"DISABLE_TELEMETRY": "0"}}
    publish(team, {"commands/go.md": "Our way.\n", "TEAM.md": GUIDE, "settings.json": settings})
    return team


def test_an_overlay_is_laid_over_remembered_merged_and_taken_off(app, upstream, team):
    plain = picture(app)
    (overlay,) = app.unity_json("install", "--with", team)["overlays"]
    assert overlay == {"source": str(team), "ref": "main", "commit": team.git("rev-parse", "HEAD")}
    assert app.read(".claude/commands/go.md") == "Our way.\n" and not (app / ".claude/README.md").exists()
    local = app.read_json(LOCAL)
    assert local["permissions"]["allow"] == ["Bash(unity tasks:*)", "Bash(make:*)"]
    assert local["env"] == {"DISABLE_TELEMETRY": "0"}
    assert app.read_json(".claude/unity/record.json")["format"] == 2 and not app.unity_json("update")["changed"]

    app.write(".claude/TEAM.md", GUIDE + "mine\n")
    edited = picture(app)
    publish(team, {"TEAM.md": "theirs\n" + GUIDE})
    assert "+theirs" in app.unity("diff").stdout
    assert "Updated Unity" in app.unity("update").stdout
    assert app.read(".claude/TEAM.md") == f"theirs\n{GUIDE}mine\n"
    app.unity("rollback")
    assert picture(app) == edited

    app.write(".claude/TEAM.md", GUIDE)
    app.unity("install", "--without", "team")
    assert picture(app).keys() == plain.keys() and app.read(".claude/commands/go.md") == "Go.\n"
    assert app.read_json(LOCAL) == json.loads(plain[LOCAL][0])
    assert app.read_json(".claude/unity/record.json")["overlays"] == []


def test_the_later_layer_wins_and_each_keeps_its_own_ref(app, upstream, team, sandbox):
    team.git("tag", "v1")
    publish(team, {"TEAM.md": "newer\n"})
    mine = sandbox.folder("my kit")
    line = {"type": "command", "command": "my-line"}
    publish(mine, {"commands/go.md": "My way.\n", "settings.json": {"statusLine": line}, ".env": "KEY=1\n"})
    app.unity("install", "--with", f"{team}#v1", "--with", "../../my kit/.claude/")
    upstream.publish({"commands/go.md": "Go on.\n", "NEW.md": "new\n"})
    publish(mine, {"agents/helper.md": "Help.\n"})
    app.unity("update")
    assert (app.read(".claude/TEAM.md"), app.read(".claude/commands/go.md")) == (GUIDE, "My way.\n")
    assert (app / ".claude/NEW.md").exists() and (app / ".claude/agents/helper.md").exists()
    assert app.read_json(LOCAL)["statusLine"] == line
    assert not (app / ".claude/.env").exists() and "KEY=1" not in app.read(".claude/unity/record.json")
    app.unity("install", "--with", team)
    assert (app.read(".claude/TEAM.md"), app.read(".claude/commands/go.md")) == ("newer\n", "My way.\n")
    mine.path.rename(sandbox.home / "gone")
    assert "--without" in app.unity("update", expect=1).stderr
    app.unity("update", "--without", mine)
    assert app.read(".claude/commands/go.md") == "Our way.\n"


def test_adding_an_overlay_leaves_the_template_on_its_ref(repository, upstream, team):
    upstream.git("branch", "stable")
    repository.unity("install", "stable")
    assert repository.unity_json("install", "--with", team)["ref"] == "stable"


def test_an_overlays_settings_merge_with_the_projects_own(app, team):
    app.unity("config", "add", "guard.protected_paths", "data")
    own = app.read_json(CONFIG)
    publish(
        team, {"project-config.json": {"guard": {"protected_paths": ["data", "db"]}, "laws": {"no-tests": "enforce"}}}
    )
    app.unity("install", "--with", team)
    assert app.read_json(CONFIG) == {"guard": {"protected_paths": ["data", "db"]}, "laws": {"no-tests": "enforce"}}
    assert "no-tests (enforced)" in app.read(".claude/rules/unity.md")
    app.unity("rollback")
    assert app.read_json(CONFIG) == own and not app.unity_json("update")["changed"]

    app.unity("install", "--with", team)
    app.unity("config", "set", "laws.no-tests", "off")
    publish(team, {"project-config.json": {"guard": {"protected_paths": ["logs"]}, "laws": {"no-tests": "remind"}}})
    app.unity("update")
    assert app.read_json(CONFIG) == {"guard": {"protected_paths": ["data", "logs"]}, "laws": {"no-tests": "off"}}
    app.unity("uninstall")
    assert app.read_json(CONFIG) == own | {"laws": {"no-tests": "off"}}


def test_an_overlay_as_people_save_it(app, sandbox):
    saved = b'\xef\xbb\xbf{\r\n"permissions": {"allow": ["Bash(make:*)"]}}\r\n'
    files = {"Settings.json": saved, "Skills/go/SKILL.md": "Ours.\n", ".DS_Store": "", "settings.local.json": {}}
    publish(kit := sandbox.folder("kit"), files)
    done = app.unity("install", "--with", kit)
    assert "as private: settings.local.json" in done.stderr and "warning" not in done.stdout
    assert app.read_json(LOCAL)["permissions"]["allow"] == ["Bash(unity tasks:*)", "Bash(make:*)"]
    assert app.read(".claude/skills/go/SKILL.md") == "Ours.\n" and not (app / ".claude/commands/go.md").exists()


def test_a_submodule_counts_as_it_is_pinned(app, team):
    pinned = team.git("rev-parse", "HEAD")
    publish(team, {"TEAM.md": "newer\n"})
    app.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", team, "kit")
    app.git("-C", "kit", "checkout", "-q", pinned)
    app.unity("install", "--with", "./kit")
    assert app.read(".claude/TEAM.md") == GUIDE


def test_an_overlays_law_is_enforced_at_once(repository, sandbox):
    publish(kit := sandbox.folder("kit"), {"laws/no-skip.yml": "rule: Keep the hooks.\nruns: git commit --no-verify\n"})
    repository.unity("install", "--with", kit)
    assert "no-skip" in repository.unity("guard", "check", "git commit -m x --no-verify", expect=None).stdout


def test_a_team_shares_overlays_but_no_path_of_one_machine(repository, upstream, team, sandbox):
    repository.write("tools/kit/.claude/KIT.md", "kit\n")
    repository.unity("install", "--shared", "--with", team, "--with", "./tools/kit")
    repository.commit()
    assert str(sandbox.root) not in repository.git("show")
    mate = sandbox.folder("mate")
    mate.git("clone", "-q", repository, ".")
    mate.unity("install")
    assert mate.git("status", "--porcelain") == ""

    publish(team, {"TEAM.md": "newer\n"})
    upstream.publish({"NEW.md": "new\n"})
    mate.write("tools/kit/.claude/KIT.md", "kit 2\n")
    assert "stays as they recorded it" in mate.unity("update").stdout
    assert [mate.read(f".claude/{name}.md") for name in ("TEAM", "KIT", "NEW")] == [GUIDE, "kit 2\n", "new\n"]
    assert "Bash(make:*)" in mate.read(".claude/settings.json")
    repository.unity("update")
    assert repository.read(".claude/TEAM.md") == "newer\n"


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "has no files in .claude/"),
        ({"worktrees/a": "x"}, "may not own"),
        ({"unity/record.json": "{}"}, "a project and not an overlay"),
        ({"settings.json": "{,}"}, "kit: .claude/settings.json is not valid JSON"),
        ({"laws/tidy-up.yml": "rule: [\n"}, "kit: .claude/laws/tidy-up.yml"),
        ({"project-config.json": {"privacy": "perhaps"}}, "must be true or false"),
        ({"settings.json": {"statusLine": {"command": "unity-hook future"}}}, "lacks: future"),
        (None, "is a link"),
    ],
)
def test_a_wrong_overlay_is_named_and_nothing_changes(repository, upstream, sandbox, files, cause):
    kit = sandbox.folder("kit")
    publish(kit, files or {})
    if files is None:
        (sandbox.folder("kit/.claude") / "secret").symlink_to(sandbox.home / ".gitconfig")
    before = picture(repository)
    assert cause in repository.unity("install", "--with", kit, expect=1).stderr
    assert picture(repository) == before


def test_any_stack_of_layers_can_be_written_and_the_last_one_holds():
    rng = random.Random(3)
    names = ["a", "A", "a/b", "a/b/c", "d/e", "D"]

    def value(depth=0):
        return rng.choice(
            ["x", "y", [rng.choice("pq")], *([{rng.choice("ab"): value(depth + 1)}] if depth < 2 else [])]
        )

    def layer():
        data = {rng.choice("ab"): value() for _ in range(2)}
        return {rng.choice(names): Blob(rng.randbytes(4)), "settings.json": Blob(json.dumps(data).encode())}

    def entries(files):
        return settings.entries(json.loads(files["settings.json"].data))

    for _ in range(300):
        overlays = [Overlay("kit", None, "", layer()) for _ in range(3)]
        composed = layers.compose(Template(None, None, "", False, layer()), overlays).files
        assert entries(overlays[-1].files).items() <= entries(composed).items()
        assert all(composed[name] == blob for name, blob in overlays[-1].files.items() if name != "settings.json")
        folded = [f"{name.lower()}/" for name in composed]
        assert all(sum(other.startswith(name) for other in folded) == 1 for name in folded)


@pytest.mark.parametrize("commands", [["install"], ["rollback", "install"], ["install", "rollback"]])
def test_an_overlay_outlasts_a_wipe(repository, upstream, sandbox, commands):
    sandbox.folder("team-kit").write(".claude/commands/ship.md", "Ship.\n")
    repository.write(".claude/.env", "KEY=1\n")
    repository.unity("install", "--with", "~/team-kit")
    repository.git("clean", "-qfdx")
    for command in commands:
        repository.unity(command)
    assert repository.read(".claude/commands/ship.md") == "Ship.\n" and repository.unity_json("update")["overlays"]
