import os
import shlex
import shutil
import signal
import subprocess

import pytest

from tests.support.api import call, say
from tests.support.client import Client
from tests.support.dispatcher import Dispatcher, Hold, commit_file, find_process, processes_under, report
from tests.support.sandbox import BIN, wait_for
from unity_core.errors import UnityError
from unity_dispatch import api as dispatch_api
from unity_dispatch import ssh


def test_a_task_runs_on_the_host_and_every_command_follows_it(remote, dispatch, far, sandbox, api, gateway):
    task = 'It\'s "$(touch x)" `y` \\ é 😀;\r\n' * 40_000
    api.script(call("Bash", command="pwd"), hold := Hold(report(summary="From afar.")))
    caller = {"CLAUDE_CODE_SESSION_ID": "parent-id"}
    started = remote.json("start", "-n", "far", "--spec-file", "-", stdin=task, env=caller)
    hold.wait()
    assert task in api.requests[0].text
    assert (started["cwd"], started["host"], started["parent"]) == (str(far), "box", "parent-id")
    assert dispatch.json("list") == []
    assert remote.entry("far")["attach"] == "unity dispatch attach far --host box"
    assert "unity dispatch stop --host box far" in remote.error("start", "-n", "far", "-p", "x")
    assert remote.json("wait", "far", "--timeout", "0")["timeout"]
    hold.release()
    assert remote.wait("far")["summary"] == "From afar."
    assert "Bash(pwd)" in remote("peek", "far").stdout
    wait_for(lambda: gateway.runs)
    remote("notify", "far")
    assert len(gateway.runs) == 1

    *login, resume = shlex.split(started["resume"])
    assert "Claude Code" in sandbox.run(*login, f"{resume} --version").stdout

    api.script(Hold())
    assert remote.start("far", "-w", "~/work/app")["session"] == started["session"]
    assert remote.json("stop", "far")["status"] == "exited"
    assert remote("clean", "--all").stdout == "Cleaned far.\n"


def test_a_wait_that_is_cut_off_does_not_use_up_the_outcome(remote, far, sandbox, api):
    api.script(hold := Hold())
    remote.start("job")
    with subprocess.Popen([BIN / "unity", "dispatch", "wait", *remote.host], env=sandbox.env, process_group=0) as wait:
        find_process(far.sandbox.root, "serve")
        os.killpg(wait.pid, signal.SIGKILL)
    hold.release()
    wait_for(lambda: not processes_under(far.sandbox.root))
    assert [[entry["name"] for entry in remote.json("wait")["settled"]] for _ in range(2)] == [["job"], []]


@pytest.mark.skipif(os.getuid() != 0, reason="only an sshd run by root can give a login a terminal")
def test_attach_opens_a_session_on_the_host(remote, far, api):
    (far.sandbox.home / ".local/bin/claude").unlink()
    Client(far.sandbox, api).trust(far)
    api.script(say("Hello from the box."))
    remote.start("chat", "--interactive")
    remote.terminal("attach", "chat").wait_for("Hello from the box.")
    remote("stop", "chat")
    remote.terminal("attach", "chat", "--resume").wait_for("Hello from the box.")


def test_what_is_wrong_with_a_host_is_named(remote, dispatch, far):
    assert "down cannot be reached" in dispatch.error("start", "--host", "down", "-p", "x")
    assert "On box: The folder /nowhere does not exist" in remote.error("start", "-p", "x", "-w", "/nowhere")
    (far.sandbox.home / ".local/bin/unity").unlink()
    assert "`unity` is not installed on box" in remote.error("list")


def test_in_a_session_the_commands_that_need_no_approval_reach_only_hosts_that_ssh_knows(far, dispatch, sandbox):
    in_session = {"CLAUDECODE": "1"}
    assert dispatch.json("list", "--host", "box", env=in_session) == []
    config = far.sandbox.root / "ssh.conf"
    config.write_text(config.read_text().replace("HostName 127.0.0.1\n", "").replace("Host box", "Host *"))
    assert dispatch.json("list", "--host", "127.0.0.1", env=in_session) == []
    for words in (["list"], ["peek", "job"], ["wait"], ["diff", "job"]):
        assert "ssh does not know" in dispatch.error(*words, "--host", "me@0x7f.2", env=in_session)
    (far.sandbox.root / "known-hosts").write_text("")
    assert "ssh does not know" in dispatch.error("list", "--host", "127.0.0.1", env=in_session)


def test_a_follow_up_never_pushes_to_a_host_what_ip_boundary_refuses(far, client, project, api):
    shutil.rmtree(far)
    shutil.copytree(project, far)
    far.git("switch", "-q", "-c", "feature/x")
    remote = Dispatcher(client, project, "--host", "box")
    api.script(commit_file("a.txt", "a"))
    remote.run("job", "--worktree", "--allow", "Bash")
    project.write("a.txt", "Conflicts")
    project.write(".claude/.env", "KEY=1\n")
    project.git("add", "-f", ".claude/.env")
    project.commit()
    [landing] = remote.json("merge", "job", expect=1)
    assert (landing["outcome"], landing["follow_up"]) == ("conflict", "")
    assert "LAW ip-boundary refused" in landing["detail"]


@pytest.mark.parametrize("host", ["-oProxyCommand=x", "me@-oProxyCommand", "a b", "a;b", "$(a)", ""])
def test_a_host_is_never_an_option_or_a_command(host):
    with pytest.raises(UnityError, match="not a host"):
        dispatch_api.list_dispatches(host)


def test_another_version_is_told_to_upgrade():
    assert "unity upgrade" in dispatch_api.serve(b'{"protocol": %d, "operation": "list_all"}' % (ssh.PROTOCOL + 1))
