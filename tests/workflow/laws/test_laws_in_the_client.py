"""Each enforced LAW refuses the violation, and lets the compliant call through. Every command here is harmless."""

from tests.support.api import Answer, call
from tests.support.sandbox import wait_for
from tests.support.workflow import configure, ledger, set_laws

NO_PRINT = "rule: Never print.\nedits: src/**\nadds: 'print\\('\nruns: git commit --no-verify\ninstead: Use app.log.\n"


def bash(command):
    return call("Bash", command=command)


def play(client, api, project, *steps, prompt="Add a retry"):
    """Each step is a tool call, and the LAW that must refuse it or None."""
    api.script(*(answer for answer, _ in steps))
    client.ask(project, prompt, "--allowedTools", "Bash,Edit,Write,Read")
    results = api.requests[-1].tool_results
    for (answer, law), (text, failed) in zip(steps, results, strict=True):
        assert failed == bool(law), (answer, text)
        assert not law or f"LAW {law} refused" in text
    return [text for text, _ in results]


def test_read_before_edit(project, client, api):
    path = str(project.write("wide.txt", "first\n" + ("lorem ipsum " * 9 + "\n") * 1200))
    configure(project, {"read_before_edit": {"max_kilobytes": 200}})
    change = call("Edit", file_path=path, old_string="first", new_string="second")
    new = str(project / "new.txt")
    results = play(
        client,
        api,
        project,
        (change, "read-before-edit"),
        (call("Read", file_path=path), None),  # The client cuts this one short.
        (change, "read-before-edit"),
        (call("Read", file_path=path, offset=601, limit=601), None),
        (change, None),
        (call("Write", file_path=new, content="one\n"), None),
        (call("Edit", file_path=new, old_string="one", new_string="two"), None),
    )
    assert "offset=1 " in results[0]
    assert "offset=1 " not in results[2]
    assert project.read("wide.txt").startswith("second\n")


def test_an_edit_may_follow_its_read_at_once(project, client, api):
    """In one message, where no request to the model lies between the two."""
    paths = [str(project.write(f"file{number}.txt", "first\n")) for number in range(8)]
    pairs = [
        (call("Read", file_path=path), call("Edit", file_path=path, old_string="first", new_string="second"))
        for path in paths
    ]
    api.script(*(Answer(read.blocks + change.blocks) for read, change in pairs))
    client.ask(project, "Change them", "--allowedTools", "Edit,Read", "--no-session-persistence")
    assert [failed for _, failed in api.requests[-1].tool_results] == [False] * 16


def test_a_read_counts_even_if_its_hook_is_lost(project, client, api):
    settings = project.read_json(".claude/settings.local.json")
    settings["hooks"]["PostToolUse"] = [each for each in settings["hooks"]["PostToolUse"] if each["matcher"] != "Read"]
    project.write(".claude/settings.local.json", settings)
    path = str(project.write("a.txt", "first\nsecond\n"))
    change = call("Edit", file_path=path, old_string="first", new_string="one")
    in_part, whole = call("Read", file_path=path, limit=1), call("Read", file_path=path)
    play(client, api, project, (in_part, None), (change, "read-before-edit"), (whole, None), (change, None))


def test_the_ledger_laws(project, client, api):
    ledger(project, todo="- [ ] Add login\r\n- [ ] Add search\r\n")
    todo = str(project / "docs/TODO.md")
    play(
        client,
        api,
        project,
        (call("Read", file_path=todo), None),
        (call("Edit", file_path=todo, old_string="- [ ] Add login\n", new_string=""), "finalize-before-delete"),
        (call("Edit", file_path=todo, old_string="[ ] Add login", new_string="[x] Added login"), "keep-task-text"),
        (call("Edit", file_path=todo, old_string="[ ] Add login", new_string="[x] Add login"), None),
        (bash("unity tasks archive login"), None),
        (bash("sed -i.bak /login/d docs/FINALIZED.md"), "keep-task-text"),
    )
    assert project.read("docs/TODO.md") == "- [ ] Add search\r\n"
    assert "- [x] Add login" in project.read("docs/FINALIZED.md")


def test_the_laws_about_git_and_paths(project, sandbox, client, api):
    origin = sandbox.home / "origin.git"
    project.git("init", "-q", "--bare", origin)
    project.git("remote", "add", "origin", origin)
    project.git("switch", "-qc", "leak")
    project.git("add", "-f", ".claude/WORKFLOW.md")
    project.git("commit", "-qm", "Leak")
    project.git("rm", "-q", "--cached", ".claude/WORKFLOW.md")
    project.git("commit", "-qm", "Hide")
    project.git("switch", "-q", "main")
    set_laws(project, git_flow="enforce")
    create = call("Write", file_path=str(project / "a.txt"), content="a\n")
    play(
        client,
        api,
        project,
        (create, "git-flow"),
        (bash("git commit --allow-empty -m Empty"), "git-flow"),
        (bash("git switch -c feature/a"), None),
        (create, None),
        (call("Write", file_path=str(project / "A.txt"), content="a\n"), "case-insensitive"),
        (bash("git mv README.md Readme.md"), "case-insensitive"),
        (bash("git mv README.md step && git mv step Readme.md"), None),
        (bash("git add -f .claude"), "ip-boundary"),
        (bash("git add -A"), None),
        (bash("git commit -m Work -m 'Co-Authored-By: Claude <noreply@anthropic.com>'"), "no-attribution"),
        (bash("git commit -m Work"), None),
        (bash("git push origin leak"), "ip-boundary"),
        (bash("git push origin feature/a"), None),
    )
    assert project.git("-C", origin, "log", "--all", "--format=%s").splitlines() == ["Work", "Ignore .claude", "Start"]
    assert project.git("ls-files").split() == [".gitignore", "Readme.md", "a.txt"]


def test_the_laws_that_a_project_can_raise_to_enforce(project, client, api):
    set_laws(project, verbatim="enforce", docs_before_push="enforce", task_numbers="enforce", no_tests="enforce")
    source = str(project / "a.py")
    play(
        client,
        api,
        project,
        (bash("unity tasks add 'Be more reliable'"), "verbatim"),
        (bash("unity tasks add 'Add a retry'"), None),
        (call("Write", file_path=str(project / "test_a.py"), content="\n"), "no-tests"),
        (call("Write", file_path=source, content="# Task #1\n"), "task-numbers"),
        (call("Write", file_path=source, content="# The network drops.\n"), None),
        (bash("git add -A && git commit -m Retry"), "docs-before-push"),
        (bash("git add -A && git commit -m Retry -m 'Docs: none'"), None),
    )
    assert project.git("log", "-1", "--format=%s") == "Retry"


def test_a_reminder_reaches_the_model_and_the_call_runs(project, client, api):
    play(client, api, project, (call("Write", file_path=str(project / "a.py"), content="# Task #1\n"), None))
    assert "Reminder, LAW task-numbers" in api.requests[-1].latest


def test_a_file_that_is_attached_or_printed_whole_needs_no_read(project, client, api):
    names = {"attached.py": 20, "part.py": 20, "printed.py": 2990, "long.py": 3010}
    for name, count in names.items():
        project.write(name, "first\n" + "value = 1\n" * count)
    attached, part, printed, long = (
        call("Edit", file_path=str(project / name), old_string="first", new_string="second") for name in names
    )
    steps = [(attached, None), (part, "read-before-edit")]
    steps += [(bash("cat printed.py"), None), (printed, None), (bash("cat long.py"), None), (long, "read-before-edit")]
    results = play(client, api, project, *steps, prompt="Change @attached.py and @part.py#L1-5")
    assert (results[2].count("value = 1"), results[4].count("value = 1") < 3010) == (2990, True)


def test_the_docs_reminder_reaches_the_model_before_it_commits(project, client, api):
    create = call("Write", file_path=str(project / "a.py"), content="a = 1\n")
    play(client, api, project, (create, None), (bash("git add -A && git commit -m Add"), None))
    assert ["LAW docs-before-push" in request.latest for request in api.requests] == [False, True, False]


def test_an_own_law_binds_an_open_session_at_once_and_reaches_the_next_and_its_agents(project, client, api):
    def drop_the_file(request):
        project.write(".claude/laws/no-print.yml", NO_PRINT)
        return call("Write", file_path=str(project / "src/a.py"), content="print(1)\n")

    results = play(
        client,
        api,
        project,
        (drop_the_file, "no-print"),
        (bash("mkdir -p src && echo 'print(1)' > src/a.py"), "no-print"),
        (bash("bash -c 'git commit --allow-empty -nm Empty'"), "no-print"),
        (bash("git commit --allow-empty -m 'Drop --no-verify'"), None),
        (call("Write", file_path=str(project / "src/a.py"), content="log(1)\n"), None),
    )
    assert "Use app.log." in results[0]
    line = "- no-print (enforced): Never print."
    for told_in_the_index in (False, True):
        api.requests.clear()
        api.script(call("Agent", subagent_type="scanner", description="Scan", prompt="Go"))
        client.ask(project, "hello")
        assert line in api.requests[0].text
        assert not told_in_the_index or all(request.text.count(line) == 1 for request in api.requests)


def test_the_law_command_tests_freely_and_saves_only_with_consent(project, client, api):
    draft = f"<<'EOF_LAW'\n{NO_PRINT}EOF_LAW"
    api.script(
        bash(f"unity law test --draft - --edit src/a.py --adds 'print(1)' {draft}"),
        bash(f"unity law new no-print --from - {draft}"),
    )
    terminal = client.open(project)
    terminal.type("/law never print")
    terminal.wait_for("Only the user may agree")
    assert "The rule: never print" in api.requests[0].text
    assert "LAW draft refused" in api.requests[1].latest
    assert not (project / ".claude/laws").exists()

    def approved():
        terminal.tmux("send-keys", "Enter")  # The client may miss a key in a dialog's first moment.
        return len(api.requests) > 2

    wait_for(approved, describe=terminal.screen)
    assert project.read(".claude/laws/no-print.yml") == NO_PRINT
