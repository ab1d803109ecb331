"""This repository as a marketplace, through the real client."""

import json
import re
from importlib.metadata import version

import pytest

from tests.support.api import call
from tests.support.client import CLAUDE
from tests.support.machine import unity
from tests.support.sandbox import CHECKOUT, wait_for


@pytest.mark.parametrize("part", [".", "plugin"])
def test_the_client_finds_it_valid(sandbox, client, origin, part):
    assert "passed" in sandbox.run(CLAUDE, "plugin", "validate", "--strict", origin / part).stdout


def test_it_has_the_tools_version():
    assert json.loads((CHECKOUT / "plugin/.claude-plugin/plugin.json").read_text())["version"] == version(
        "unity-workflow"
    )


def follow_the_output(request):
    return call("Bash", command=re.search(r"finishes the job:\n(.*)", request.text)[1], timeout=300_000)


@pytest.mark.parametrize("kind", ["folder", "git"])
def test_first_use_says_what_it_installs_and_then_installs_it(sandbox, origin, uv, client, api, kind):
    project = sandbox.repository()
    if kind == "folder":
        sandbox.run(CLAUDE, "plugin", "marketplace", "add", origin)
    else:
        market = {"unity": {"source": {"source": "git", "url": origin.path.as_uri()}}}
        sandbox.folder(".claude").write("settings.json", {"extraKnownMarketplaces": market})
        terminal = client.open(project)  # Only an interactive start fetches it.
        known = sandbox.home / ".claude/plugins/known_marketplaces.json"
        wait_for(lambda: known.exists() and "unity" in known.read_text())
        terminal.close()
    sandbox.run(CLAUDE, "plugin", "install", "unity@unity")

    api.script(follow_the_output)
    client.ask(project, "/unity-install ./it's here")
    assert f"{sandbox.home}/.local/bin" in api.requests[-1].text
    assert api.requests[-1].tool_results[0][1], "the bootstrap needs the user's approval"
    assert not (sandbox.home / ".local/share/unity-workflow").exists()

    api.script(follow_the_output)
    client.ask(project, "/unity-install ./it's here", "--allowedTools", "Bash")
    assert (project / "it's here/.claude/unity/record.json").exists(), api.requests[-1].tool_results
    assert "is up to date" in unity(sandbox, "upgrade").stdout

    client.ask(project, "/unity:unity-update ./it's here")
    assert "is up to date with" in api.requests[-1].text
