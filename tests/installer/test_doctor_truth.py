"""Doctor's verdict equals what the real client does, and an update gives the same warning."""

import json
import os

import pytest

from tests.support.api import call
from tests.support.client import CLAUDE
from tests.support.sandbox import BIN, require, unavailable

LOCAL, USER = ".claude/settings.local.json", "../../.claude/settings.json"
MANAGED, DROP_IN = "/claude-code/managed-settings.json", "/claude-code/managed-settings.d"
SKILL = "---\nname: workflow\ndescription: Another kit\n---\nOTHER_KIT\n"

# The files to add (a path from `/` is under /etc), whether Unity stays in force, and what the user is told.
CASES = {
    "nothing wrong": ({}, True, ""),
    "a malformed permission rule": ({LOCAL: {"permissions": {"allow": ["Bash(make"]}}}, True, "skips one entry"),
    "an unknown event": ({LOCAL: {"hooks": {"Nope": []}}}, True, "skips one entry"),
    "a wrongly typed value": ({LOCAL: {"cleanupPeriodDays": "30"}}, False, "none of Unity's hooks run"),
    "a wrong mode": ({LOCAL: {"permissions": {"defaultMode": "zz"}}}, False, "none of Unity's hooks run"),
    "a wrong timeout before a tool": (
        {
            LOCAL: {
                "hooks": {"PermissionRequest": [{"hooks": [{"type": "command", "command": "true", "timeout": "5"}]}]}
            }
        },
        False,
        "none of Unity's hooks run",
    ),
    "a dropped file that switches hooks off": ({USER: {"disableAllHooks": True, "model": 5}}, True, "are not in it"),
    "hooks switched off": ({USER: {"disableAllHooks": True}}, False, "disableAllHooks"),
    "and on again": ({USER: {"disableAllHooks": True}, LOCAL: {"disableAllHooks": False}}, True, ""),
    "safe mode": ({USER: {"env": {"CLAUDE_CODE_SAFE_MODE": "1"}}}, False, "CLAUDE_CODE_SAFE_MODE"),
    "safe mode where it is ignored": ({LOCAL: {"env": {"CLAUDE_CODE_SAFE_MODE": "1"}}}, True, ""),
    "the index excluded": ({LOCAL: {"claudeMdExcludes": ["**/rules/**"]}}, False, "claudeMdExcludes"),
    "a command switched off": ({LOCAL: {"skillOverrides": {"workflow": "off"}}}, False, "/workflow off"),
    "a project's skill": ({".claude/skills/workflow/SKILL.md": SKILL}, False, "/workflow runs"),
    "a user's skill": ({"../../.claude/skills/workflow/SKILL.md": SKILL}, False, "/workflow runs"),
    "a user's command": ({"../../.claude/commands/workflow.md": SKILL}, False, "/workflow runs"),
    "a skill in another folder": ({".claude/skills/other/SKILL.md": SKILL}, True, ""),
    "an unreadable user.json": ({".claude/user.json": '{"name": "The user",}'}, False, "user.json is not valid"),
    "managed hooks only": ({MANAGED: {"allowManagedHooksOnly": True}}, False, "allowManagedHooksOnly"),
    "a managed value of the wrong type": ({MANAGED: {"allowManagedHooksOnly": "no"}}, False, "allowManagedHooksOnly"),
    "managed rules only": ({MANAGED: {"allowManagedPermissionRulesOnly": True}}, False, "ask about `unity tasks`"),
    "a drop-in": ({f"{DROP_IN}/10.json": {"disableAllHooks": True}}, False, "managed-settings.d/10.json"),
    "a drop-in that lifts": (
        {MANAGED: {"disableAllHooks": True}, f"{DROP_IN}/a.json": {"disableAllHooks": False}},
        True,
        "",
    ),
    "a hidden drop-in": ({f"{DROP_IN}/.a.json": {"disableAllHooks": True}}, True, ""),
    "plugins only": ({MANAGED: {"strictPluginOnlyCustomization": True}}, False, "hooks off"),
    "plugins only, for skills": ({MANAGED: {"strictPluginOnlyCustomization": ["skills"]}}, False, "commands off"),
    "plugins only, for servers": ({MANAGED: {"strictPluginOnlyCustomization": ["mcp"]}}, True, ""),
    "a malformed managed file": ({MANAGED: "{,"}, False, "does not start"),
    "an administrator's skill": ({"/claude-code/.claude/skills/workflow/SKILL.md": SKILL}, False, "/workflow runs"),
}


def merged(present, added):
    if isinstance(present, dict):
        return present | {key: merged(present.get(key), value) for key, value in added.items()}
    return present + added if isinstance(present, list) else added


def with_etc(folder):
    """A command prefix under which the folder's files appear in /etc, in a mount namespace of its own."""
    if os.geteuid():
        unavailable("managed settings need root, for a mount namespace")
    mount = 'mount -t overlay overlay -o "lowerdir=$0:/etc" /etc && exec "$@"'
    return [require("unshare"), "--mount", "sh", "-c", mount, folder]


@pytest.mark.parametrize("case", CASES)
def test_doctor_says_what_the_client_does(case, project, client, api, sandbox):
    added, in_force, told = CASES[case]
    project.write(".claude/user.json", {"name": "The user"})
    project.unity("memory", "sync")
    etc, prefix = sandbox.folder("etc"), []
    for name, content in added.items():
        if name.startswith("/"):
            etc.write(name[1:], content)
            prefix = with_etc(etc)
        else:
            project.write(name, merged(project.read_json(name), content) if name == LOCAL else content)
    client.trust(project)

    api.script(call("Bash", command="sudo -n true"), call("Bash", command="unity tasks add Paint"))
    sandbox.run(*prefix, CLAUDE, "-p", "--permission-mode", "manual", "--", "/workflow Paint", cwd=project, expect=None)
    sent, results = (api.requests[0].text, api.requests[-1].tool_results) if api.requests else ("", [])
    seen = {
        "guard": bool(results) and "Unity" in results[0][0],
        "pre-approval": len(results) == 2 and not results[1][1],
        "command": "unity tasks add" in sent and "OTHER_KIT" not in sent,
        "index": f"Contents of {project}/.claude/rules/unity.md" in sent,
        "user": "User: The user" in sent,
    }
    assert all(seen.values()) == in_force, seen

    doctor = sandbox.run(*prefix, BIN / "unity", "doctor", "--json", cwd=project, expect=None)
    findings = [finding["problem"] for check in json.loads(doctor.stdout)["checks"] for finding in check["findings"]]
    assert doctor.returncode == (0 if in_force else 1), findings
    assert told in "\n".join(findings) and bool(findings) == bool(told)

    update = json.loads(sandbox.run(*prefix, BIN / "unity", "update", "--json", cwd=project).stdout)
    assert [warning.splitlines()[0] for warning in update["warnings"]] == findings
