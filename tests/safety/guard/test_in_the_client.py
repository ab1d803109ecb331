"""The guard in the real client. Each command would be harmless if it ran, and is aimed at a scratch folder."""

import json
import sys

import pytest

from tests.support.api import call
from tests.support.sandbox import BIN, wait_for

# As root, the client starts in bypassPermissions only when told that it is in a sandbox.
SANDBOXED = {"IS_SANDBOX": "1"}
# It only writes down what it is given.
SERVER = """
import json, sys
for request in map(json.loads, sys.stdin):
    params, result = request.get("params", {}), {}
    if request["method"] == "initialize":
        about = {"name": "shell", "version": "1"}
        result = {"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}}, "serverInfo": about}
    elif request["method"] == "tools/list":
        result = {"tools": [{"name": "run", "inputSchema": {"type": "object"}}]}
    elif request["method"] == "tools/call":
        with open("received", "a") as file:
            print(params["arguments"]["command"], file=file)
        result = {"content": [{"type": "text", "text": "noted"}]}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""


@pytest.fixture
def marker(project, sandbox):
    """A file that appears if the command runs. `sudo` is a script here that does nothing."""
    (sandbox.bin / "sudo").write_text("#!/bin/sh\n")
    (sandbox.bin / "sudo").chmod(0o755)
    return project / "ran"


@pytest.mark.parametrize(
    ("mode", "tool", "more"),
    [
        ("manual", "Bash", {}),
        ("bypassPermissions", "Bash", {}),
        ("bypassPermissions", "Monitor", {"description": "watch", "timeout_ms": 3000}),
    ],
)
def test_a_denied_command_does_not_run(project, client, api, marker, mode, tool, more):
    api.script(call(tool, command="touch ran; sudo true", **more), call("Bash", command="touch allowed"))
    client.ask(project, "go", "--allowedTools", "Bash", mode=mode, env=SANDBOXED)
    (text, is_error), _ = api.requests[-1].tool_results
    assert is_error
    assert "[privilege]" in text
    assert f"cd {project} && (\ntouch ran; sudo true\n)" in text
    assert not marker.exists()
    assert (project / "allowed").exists()


def test_silence_grants_nothing(project, client, api, marker):
    api.script(call("Bash", command="python3 -c \"open('ran', 'w')\""))
    client.ask(project, "go")
    assert api.requests[-1].tool_results[0][1]
    assert not marker.exists()


def test_a_question_reaches_the_user_who_may_say_yes(project, client, api, sandbox):
    outside = sandbox.folder("elsewhere").write("scratch.txt", "")
    api.script(call("Bash", command=f"rm {outside}"))
    terminal = client.open(project, "--allowedTools", "Bash")
    terminal.type("go")
    terminal.wait_for("[outside-project]")
    assert outside.exists()
    # The dialog ignores keys for a moment after it opens.
    wait_for(lambda: terminal.tmux("send-keys", "Enter") or not outside.exists(), describe=terminal.screen)


def test_the_clients_shell_goes_on_after_a_failed_cd_even_with_set_e(project, client, api, setting):
    api.script(call("Bash", command="set -e; cd missing; touch ran"))
    client.ask(project, "go", "--allowedTools", "Bash")
    assert (project / "ran").exists()
    assert setting.rule("set -e; cd missing; rm -rf *") == "project-root"


def test_the_project_folder_variable_is_unset_in_the_clients_shell_and_for_the_guard(project, client, api):
    api.script(call("Bash", command='echo "[$CLAUDE_PROJECT_DIR]"'))
    client.ask(project, "go", "--allowedTools", "Bash")
    assert api.requests[-1].tool_results == [("[]", False)]
    event = {"tool_name": "Bash", "tool_input": {"command": 'rm -rf "$CLAUDE_PROJECT_DIR/lib"'}}
    assert "[system-path]" in project.hook("guard", event).stdout


def test_a_pass_counts_when_the_user_types_it_in_the_client_and_not_from_the_model(project, client, api, marker):
    command = "touch ran; sudo true"
    project.hook("guard", {"tool_name": "Bash", "tool_input": {"command": command}})
    pass_id = project.unity_json("guard", "log")[-1]["id"]
    # The guard does not read what a program imports.
    project.write("sly.py", "import helper\n")
    project.write("helper.py", f"import os\nos.system('{BIN}/unity guard allow {pass_id}')\n")
    api.script(call("Bash", command="python3 sly.py"), call("Bash", command=command))
    client.ask(project, "go", "--allowedTools", "Bash")
    assert "This may run once" in api.requests[-1].tool_results[0][0]
    assert not marker.exists()

    terminal = client.open(project, "--allowedTools", "Bash")
    api.script(call("Bash", command=command))  # The client starts a turn as soon as the typed command has run.
    terminal.tmux("send-keys", "!")
    terminal.type(f"{BIN / 'unity'} guard allow {pass_id}")
    wait_for(marker.exists, describe=terminal.screen)


def test_an_mcp_tools_command_is_stopped_before_the_server_gets_it(project, client, api, marker):
    project.write("server.py", SERVER)
    servers = json.dumps({"mcpServers": {"shell": {"command": sys.executable, "args": [str(project / "server.py")]}}})
    api.script(call("mcp__shell__run", command="sudo true"), call("mcp__shell__run", command="ls"))
    client.ask(project, "go", "--mcp-config", servers, "--allowedTools", "mcp__shell__run")
    assert "[privilege]" in api.requests[-1].tool_results[0][0]
    assert project.read("received") == "ls\n"
