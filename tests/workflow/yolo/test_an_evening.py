"""A night's work through the real client, in a project with a backlog and uncommitted work."""

import re
import time

from tests.support.api import Answer, call, fail, say
from tests.support.harness import failures, transcripts_folder
from tests.support.sandbox import wait_for
from tests.support.workflow import configure

BACKLOG = (
    "# Hardware backlog\r\n\r\n"
    + "".join(f"- [{' x'[n % 2]}] Board revision {n}\r\n  - [x] Order part {n}\r\n" for n in range(84))
    + "- [~] Someone else's task\r\n"
)
KEY = "ghp_" + "a1B2" * 9
ALLOW = ("--allowedTools", "Bash", "Read", "Write", "Edit")


def shell(command):
    return call("Bash", command=command)


def think(project, request):
    """A real model is slower than the client's log, and than the tick by which a file's time lags."""
    wait_for(lambda: logged_results(project) >= len(request.tool_results))
    time.sleep(0.05)


def logged_results(project):
    logs = transcripts_folder(project).glob("*.jsonl")
    return sum(log.read_bytes().count(b'"type":"tool_result"') for log in logs)


def report_of(project):
    (path,) = (project / ".claude/.unity-state/reports").iterdir()
    return path.read_text()


def test_a_request_is_verified_committed_and_reported_and_the_backlog_is_untouched(project, client, api, sandbox):
    project.write("docs/TODO.md", BACKLOG)
    project.write("shared.txt", "one\n")
    project.commit("Backlog")
    remote = sandbox.folder("remote.git")
    remote.git("init", "-q", "--bare")
    project.git("remote", "add", "origin", remote)
    project.write("README.md", "# App\n\nThe user's unfinished sentence")
    check = "grep -q Unreleased CHANGELOG.md || { echo 'no Unreleased section'; exit 3; }"
    configure(project, {"yolo": {"pause_seconds": 1}, "verify": {"command": check}})

    def the_user_saves(name, then):
        def answer(request):
            think(project, request)
            project.write(name, "one\ntyped while the model was thinking\n")
            return then

        return answer

    shared = str(project / "shared.txt")
    api.script(
        shell(f"unity tasks add 'add a CHANGELOG' && unity tasks add 'a LICENSE with {KEY}' && unity tasks start"),
        call("Write", file_path=str(project / "CHANGELOG.md"), content="# Changes\n"),
        the_user_saves("idea.txt", shell("unity tasks done CHANGELOG")),
        shell("echo '## Unreleased' >> CHANGELOG.md && unity tasks done CHANGELOG && unity tasks archive"),
        say("Test plan: open the changelog."),
        fail(529),
        shell("unity tasks start && echo MIT > LICENSE"),
        the_user_saves("shared.txt", call("Read", file_path=shared)),
        call("Edit", file_path=shared, old_string="one", new_string="two"),
        shell("unity tasks done LICENSE && unity tasks archive && unity tasks next"),
        say("Test plan: read the licence."),
        say("Both are in."),
    )
    terminal = client.open(project, *ALLOW)
    terminal.type(f"/yolo add a CHANGELOG, and a LICENSE with {KEY}")
    terminal.wait_for("YOLO's report is in")

    results = api.requests[-1].tool_results
    assert results[2][1] and "exit code 3" in results[2][0] and "no Unreleased section" in results[2][0]
    assert "cut short by an API error" in api.requests[6].latest
    assert "The request is done" in results[-1][0] and "The request is done" in api.requests[-1].latest
    assert len(api.requests) == 12
    assert not any("Board revision" in request.text for request in api.requests)

    assert project.read("docs/TODO.md") == BACKLOG
    assert project.read("docs/FINALIZED.md").count("> Verified: ") == 2
    log = project.git("log", "-2", "--reverse", "--format=%H %s").splitlines()
    assert [line[41:] for line in log] == ["add a CHANGELOG", "a LICENSE with [secret]"]
    for line, name in zip(log, ("CHANGELOG.md", "LICENSE"), strict=True):
        names = project.git("show", "--name-only", "--format=", line[:40]).split()
        assert [each for each in names if not each.startswith("docs/")] == [name]
    assert project.git("status", "--porcelain").split("\n") == ["M README.md", " M shared.txt", "?? idea.txt"]
    assert remote.git("for-each-ref") == ""

    report = report_of(project)
    for words in (log[0][:12], log[1][:12], "open the changelog", "read the licence", "Both are in.", "`README.md`"):
        assert words in report
    assert len(re.findall(r"- Cost: ~?\$\d+\.\d\d, [\d,]+ tokens", report)) == 3
    assert not [path for path in project.path.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]
    assert not failures(project) and not (project / ".claude/.yolo-mode").exists()


def test_an_error_that_will_not_pass_and_a_question_show_as_stalls(project, client, api):
    project.write("docs/TODO.md", "- [ ] Build the form\n")
    api.script(fail(401))
    terminal = client.open(project)
    terminal.type("/yolo")
    terminal.wait_for("YOLO will stall at the first edit or command")
    terminal.wait_for("STALLED: API error (authentication_failed)")
    assert "| YOLO" not in terminal.screen()
    terminal.type("Signed in again")
    terminal.wait_for("| YOLO")

    api.script(shell("touch asked.txt"))
    terminal.type("Go on")
    terminal.wait_for("Do you want to proceed?")
    session = {"session_id": project.read(".claude/.yolo-mode").strip()}
    wait_for(lambda: "STALLED: permission prompt" in project.hook("statusline", session).stdout)


def test_a_headless_run_reports_its_dollars_and_each_plan_and_keeps_a_formatters_changes(project, client, api, sandbox):
    formatter = {"type": "command", "command": f"sleep 0.3; echo formatted >> {project}/a.txt"}
    sandbox.folder(".claude").write(
        "settings.json", {"hooks": {"PostToolUse": [{"matcher": "Write", "hooks": [formatter]}]}}
    )
    configure(project, {"yolo": {"pause_seconds": 0}})
    api.script(
        shell("unity tasks add 'write a' && unity tasks start"),
        call("Write", file_path=str(project / "a.txt"), content="a\n"),
        shell("unity tasks done 'write a'"),
        Answer([*say("Plan A: open it.").blocks, *shell("unity tasks add b && unity tasks done b").blocks]),
        say("Plan B: look."),
    )
    result = client.ask(project, "/yolo write a", *ALLOW)
    assert project.git("show", "HEAD~:a.txt") == "a\nformatted"
    assert f"- Cost: ${result['total_cost_usd']:.2f}, " in report_of(project)
    assert re.search(r"(?s)## write a\n.*> Plan A: open it\.\n\n## b\n.*> Plan B: look\.", report_of(project))


def test_what_the_user_saves_in_mid_turn_stays_theirs_when_a_command_then_changes_it(project, client, api):
    for name in ("shared.txt", "src/a.old", "src/b.old", "docs/TODO.md"):
        project.write(name, "one\n")
    project.commit("Files")
    configure(project, {"yolo": {"pause_seconds": 0}})

    def the_user_saves(request):
        think(project, request)
        project.write("shared.txt", "one\ntyped while the model was thinking\n")
        project.write("docs/ROADMAP.md", "- [ ] A private idea\n")
        return shell("sed -i s/one/two/ shared.txt")

    api.script(
        shell("unity tasks add tidy && unity tasks start && rm src/*.old"),
        the_user_saves,
        call("Write", file_path=str(project / "src/new.txt"), content="new\n"),
        shell("unity tasks done tidy && unity tasks archive"),
    )
    client.ask(project, "/yolo tidy", *ALLOW)
    assert project.git("show", "--name-only", "--format=").split() == ["src/a.old", "src/b.old", "src/new.txt"]
    assert not failures(project)


def test_a_secret_that_was_typed_into_the_ledger_is_copied_nowhere(project, client, api):
    project.write("docs/ROADMAP.md", f"- [~] Launch with {KEY}\n")
    project.write("docs/TODO.md", f"- [~] Rotate {KEY}\n  - it was {KEY}\n- [ ] Ask about {KEY}\n")
    project.commit(f"Add {KEY}")
    configure(project, {"yolo": {"pause_seconds": 0, "max_continuations": 1}})
    api.script(
        shell("unity tasks add step --parent Rotate && unity tasks done step && unity tasks block Ask Who"),
        say("Next."),
        shell("unity tasks done Rotate && unity tasks archive && unity tasks reopen Rotate"),
    )
    client.ask(project, "/yolo", *ALLOW)
    assert "- [x] Rotate [secret]\n  - it was [secret]\n" in project.read("docs/FINALIZED.md")
    written = [path for folder in (".claude", "docs") for path in (project / folder).rglob("*") if path.is_file()]
    counts = {path.name: path.read_bytes().count(KEY.encode()) for path in written}
    assert {name: count for name, count in counts.items() if count} == {"ROADMAP.md": 1, "TODO.md": 1}
