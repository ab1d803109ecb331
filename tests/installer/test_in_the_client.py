"""What the real client makes of an install."""

import pytest

from tests.support.api import call
from tests.support.sandbox import Folder


def subfolder(project):
    return project.sandbox.folder("work/app/src/deep")


def worktree(project):
    project.git("worktree", "add", "-qb", "side", "../linked tree")
    return project.sandbox.folder("work/linked tree")


def renamed(project):
    return Folder(project.sandbox, project.path.rename(project.sandbox.home / "work/né w"))


@pytest.mark.parametrize("place", [subfolder, worktree, renamed])
def test_laws_guard_privacy_and_unity_hold_wherever_the_session_starts(project, client, api, place):
    api.script(
        call("Bash", command="sudo true"),
        call("Bash", command="unity note hello"),
        call("Bash", command="printenv DISABLE_TELEMETRY"),
    )
    client.ask(place(project), "hello", "--allowedTools=Bash(printenv:*)")
    assert "read-before-edit" in api.requests[0].text
    (refusal, refused), (_, failed), telemetry = api.requests[-1].tool_results
    assert refused and "Unity" in refusal and not failed
    assert telemetry == ("1", False)


def test_attribution_is_off_until_privacy_is_switched_off(project, client, api):
    project.unity("config", "set", "laws.no-attribution", "off")
    client.ask(project, "hello")
    project.unity("config", "set", "privacy", "false")
    client.ask(project, "hello")
    assert ["Co-Authored-By: Claude" in str(request.body) for request in api.requests] == [False, True]


def test_the_users_instructions_hooks_and_memory_reach_the_model(repository, client, api):
    repository.write("CLAUDE.md", "Root rule.\n")
    repository.write(".claude/CLAUDE.md", "Inner rule.\n")
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": "echo Own hook."}]}]}
    repository.write(".claude/settings.local.json", {"hooks": hooks})
    seeded = repository.unity_json("install")["memory_seeded"]
    client.ask(repository, "hello")
    assert seeded
    for words in ("Root rule.", "Inner rule.", "Own hook.", "read-before-edit", *seeded):
        assert words in api.requests[0].text


def test_a_live_session_keeps_its_guard_through_an_update(app, upstream, client, api):
    upstream.publish({"GUIDE.md": "new\n", "settings.json": {"permissions": {"allow": ["Bash(ls)"]}}})

    def update_meanwhile(request):
        app.unity("update")
        return call("Bash", command="sudo true")

    api.script(call("Bash", command="echo before"), update_meanwhile, call("Bash", command="echo after"))
    client.ask(app, "hello")
    before, (refusal, refused), after = api.requests[-1].tool_results
    assert (before, after) == (("before", False), ("after", False))
    assert refused and "Unity" in refusal and app.read(".claude/GUIDE.md") == "new\n"


def test_each_documented_way_out_works_when_the_hook_program_is_missing(project, client, api):
    def shell_works(*flags):
        api.script(call("Bash", command="echo ok"))
        client.ask(project, "hello", *flags)
        return api.requests[-1].tool_results == [("ok", False)]

    local = ".claude/settings.local.json"
    project.write(local, project.read(local).replace("/unity-hook", "/gone/unity-hook"))
    assert not shell_works()
    assert shell_works("--settings", '{"disableAllHooks": true}')
    project.unity("install")
    assert shell_works() and "/gone/" not in project.read(local)
