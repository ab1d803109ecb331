from tests.support.workflow import shell, write

NO_PRINT = "rule: No print.\nedits: src/**\nadds: 'print\\('\nruns: yarn\n"


def test_list_counts_real_calls_and_no_trials(project):
    project.unity("law", "new", "no-print", "--from", "-", stdin=NO_PRINT)
    shell(project, "yarn; yarn add x")
    write(project, "src/a.py", "print(1)  # Task #3")
    project.unity("law", "test", "yarn", expect=1)
    project.unity("guard", "check", "yarn", expect=1)
    rows = {row["name"]: row for row in project.unity_json("law", "list")}
    assert (rows["no-print"]["refused"], rows["task-numbers"]["reminded"], rows["verbatim"]["reminded"]) == (2, 1, 0)
    assert project.unity("law", "list").stdout.splitlines()[-1].split()[:4] == ["no-print", "enforce", "2", "0"]
    assert [entry["rule"] for entry in project.unity_json("guard", "log")] == ["law:no-print"] * 2


def test_new_writes_a_start_whose_every_line_works_and_replaces_nothing(project):
    project.unity("law", "new", "No Print")
    start = project.read(".claude/laws/no-print.yml")
    assert "\nrule: No print.\n" in start
    assert project.unity("config", "get", "laws.no-print").stdout == "advisory\n"
    for name in ("no_print", "verbatim", "../out"):
        project.unity("law", "new", name, expect=1)
    assert "line 2" in project.unity("law", "new", "bad", "--from", "-", stdin="rule: a\nx: b", expect=1).stderr
    assert [path.name for path in (project / ".claude/laws").iterdir()] == ["no-print.yml"]

    for field in ("edits", "adds", "runs", "instead", "default"):
        start = start.replace(f"# {field}:", f"{field}:")
    project.write(".claude/laws/no-print.yml", start)
    assert write(project, "src/a.py", "print(1)").refused == ["no-print"]


def test_test_tries_commands_edits_and_drafts(project):
    def verdict(*args, **options):
        done = project.unity("law", "test", *args, expect=None, **options)
        assert done.returncode == done.stdout.startswith("refuse")
        return done.stdout.splitlines()[0]

    project.write("src/a.py", "print(0)\n")
    assert verdict("--draft", "-", "--edit", "src/a.py", "--adds", "print(0)", stdin=NO_PRINT) == "refuse"
    assert verdict("--draft", "-", "ls", stdin="rule: a\ncheck: touch ran; exit 1") == "allow"
    assert not (project / "ran").exists()
    assert verdict("yarn") == "allow"
    project.write(".claude/laws/no-print.yml", NO_PRINT)
    assert verdict("yarn", "add", "--dev", "x") == "refuse"
    assert verdict("--edit", "a.py", "--adds", "log(1)", cwd=project / "src") == "allow"
    assert verdict("--edit", "a.py", "--adds", "# Task #1") == "remind"
    assert project.unity_json("law", "test", "cd src && yarn", expect=1)["verdict"] == "refuse"
