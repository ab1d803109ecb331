"""The whole way, with the real client: tasks in the ledger end as one branch that passes, with no hand edit."""

import re
import shutil

from tests.support.api import call, say
from tests.support.dispatcher import Dispatcher, report, settings
from tests.support.sandbox import Folder

CHECK = "! grep -rqE 'BUG|^<<<<<<<' src"
NAMES = ("one", "two", "three", "four", "five")


def bash(command):
    return call("Bash", command=command)


def model(request):
    """`three` leaves a bug until the check shows it, and `four` and `five` both rewrite src/shared.txt."""
    latest = request.latest
    name = re.search(r'Dispatched by Unity as "(\w+)"', request.text)[1]
    if revision := re.search(r"Run `git merge (\S+)`", latest):
        return bash(f"git merge {revision[1]}")
    if "CONFLICT" in latest:
        return bash("echo 'four and five' > src/shared.txt && git add src && git commit --no-edit")
    if "Unity ran the check" in latest:
        return bash(f"echo mended > src/{name}.txt && git add src && git commit -m Mend")
    if "<task>" in latest:
        return bash(f"unity tasks done 'Build {name}'")
    if len(request.tool_results) == 1:
        path = "src/shared.txt" if name in ("four", "five") else f"src/{name}.txt"
        return bash(f"echo {'BUG' if name == 'three' else name} > {path} && git add -A && git commit -m 'Build {name}'")
    return say("Bye.") if "Recorded:" in latest else report()


def prepare(project, api):
    api.fallback = model
    project.git("switch", "-q", "-c", "feature/all")
    settings(project, verify={"command": CHECK})
    project.write("src/shared.txt", "start\n")
    for name in NAMES:
        project.unity("tasks", "add", f"Build {name}")
    project.commit("Plan")


def open_tasks(project):
    return re.findall(r"^- \[ \] (?:\S+ )??(Build \w+|Later)", project.read("docs/TODO.md"), re.MULTILINE)


def hand_back(dispatch, printed):
    dispatch.shell(printed.partition("Ask its session to fix that, then merge again:\n")[2].splitlines()[0])


def test_five_dispatches_end_as_one_branch_that_passes(dispatch, client, project, api):
    prepare(project, api)
    dispatch = Dispatcher(client, project)
    project.unity("tasks", "add", "Later")
    project.write("draft.md", "Mine")
    for name in NAMES:
        dispatch.start(name, "--worktree", task=f"Build {name}.")
    settled = dispatch.json("wait", "--all", *NAMES)["settled"]
    assert [(entry["status"], entry["check"]["attempt"]) for entry in settled] == [
        ("succeeded", 2 if name == "three" else 1) for name in NAMES
    ]
    printed = dispatch("merge", *NAMES, expect=1).stdout
    assert (printed.count("merged into feature/all"), "conflicts with feature/all in src/shared.txt." in printed) == (
        4,
        True,
    )
    hand_back(dispatch, printed)
    assert dispatch.wait("five")["status"] == "succeeded"
    assert "one.txt" not in dispatch("diff", "five").stdout
    dispatch("merge", "five")

    project.sandbox.run("bash", "-c", CHECK, cwd=project)
    assert [project.read(f"src/{name}.txt") for name in ("one", "three", "shared")] == [
        "one\n",
        "mended\n",
        "four and five\n",
    ]
    assert open_tasks(project) == ["Later"]
    assert project.git("status", "--porcelain").split() == ["M", "docs/TODO.md", "??", "draft.md"]
    dispatch("clean", "--all")
    assert project.git("branch", "--format=%(refname:short)").split() == ["feature/all", "main"]


def test_the_same_over_ssh(far, client, project, api):
    prepare(project, api)
    shutil.rmtree(far)
    shutil.copytree(project, far)
    remote = Dispatcher(client, project, "--host", "box")
    for name in ("three", "five"):
        remote.start(name, "--worktree", task=f"Build {name}.")
    settled = remote.json("wait", "--all", "three", "five")["settled"]
    assert [(entry["status"], entry["check"]["attempt"]) for entry in settled] == [("succeeded", 2), ("succeeded", 1)]
    Folder(far.sandbox, settled[1]["worktree"]).write("note.txt", "uncommitted\r\n")
    assert ["+five" in (patch := remote("diff", "five").stdout), "+uncommitted" in patch] == [True, True]
    (far / ".claude/worktrees/five/note.txt").unlink()
    project.write("src/shared.txt", "four\n")
    project.write("src/here.txt", "here\n")
    project.commit("Here")
    printed = remote("merge", "three", "five", expect=1).stdout
    assert "three: merged" in printed
    hand_back(remote, printed)
    assert remote.wait("five")["status"] == "succeeded"
    assert "here.txt" not in remote("diff", "five", "--stat").stdout
    remote("merge", "five")
    assert [project.read(f"src/{name}.txt") for name in ("three", "shared")] == ["mended\n", "four and five\n"]
    assert open_tasks(project) == ["Build one", "Build two", "Build four"]
    assert remote.entry("five")["merged"]["into"] == "feature/all"
    remote("clean", "--all")
    assert far.git("for-each-ref", "refs/unity") == ""
