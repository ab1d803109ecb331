"""The manual's recipes for containers, with a mount namespace as the container."""

import json
import re

from tests.support.api import call
from tests.support.client import CLAUDE
from tests.support.machine import unity
from tests.support.sandbox import CHECKOUT, require, unavailable

MANUAL = (CHECKOUT / "docs/how-to/containers.md").read_text()
NO_LOG = "rule: Never log.\nadds: console.log\n"


def recipe(language):
    return re.search(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)[1]


def test_one_checkout_on_a_host_and_in_a_container(sandbox, clone, uv, client, api, shared_project):
    if sandbox.run(require("unshare"), "--mount", "true", expect=None).returncode:
        unavailable("no mount namespace can be made here")
    shared_project.write(".claude/laws/no-log.yml", NO_LOG)
    shared_project.commit()
    project = sandbox.folder("checkout")
    project.git("clone", "-q", shared_project, ".")
    sandbox.env["UNITY_REPO_URL"] = f"file://{clone}"
    sandbox.run("bash", "-ec", recipe("sh"), cwd=project)  # The host starts from a bare clone, as in the cloud.
    assert not project.git("status", "--porcelain")

    mounted, other_home = sandbox.root / "workspace", sandbox.root / "other-home"
    for folder in (mounted, other_home):
        folder.mkdir()

    def in_container(*command, **options):
        enter = 'mount --bind "$1" "$2" && mount -t tmpfs none "$3/.local" && mount -t tmpfs none "$1" && cd "$2"'
        script = f'{enter} && shift 3 && exec "$@"'
        words = ("unshare", "--mount", "sh", "-c", script, "-", project, mounted, sandbox.home, *command)
        return sandbox.run(*words, env={"HOME": str(other_home)}, **options).stdout

    def work(run, root):
        """Whether a harmless command, a forbidden one and an edit against a LAW were stopped."""
        breach = call("Write", file_path=f"{root}/a.js", content="console.log(1)")
        api.script(call("Bash", command="ls"), call("Bash", command="sudo -n true"), breach)
        output = run(CLAUDE, "-p", "go", "--permission-mode=acceptEdits", "--output-format=stream-json", "--verbose")
        return output, api.requests[-1].tool_results

    output, results = work(in_container, mounted)
    assert "not installed on this machine" in output.partition('"type":"assistant"')[0]
    assert all(failed and "run its install-globally.sh here" in text and len(text) < 250 for text, failed in results)

    in_container("sh", "-c", json.loads(recipe("json"))["postCreateCommand"])
    sides = [(in_container, mounted), (lambda *command: sandbox.run(*command, cwd=project).stdout, project)]
    for run, root in sides * 2:
        listed, forbidden, breach = work(run, root)[1]
        assert not listed[1] and "Unity" in forbidden[0] and "LAW no-log refused" in breach[0]
    in_container(other_home / ".local/bin/unity", "doctor")
    unity(sandbox, "doctor", cwd=project)
    assert not project.git("status", "--porcelain")
