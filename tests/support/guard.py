"""The project that the guard's cases assume, and the model-labelled cases. They are data: never run one."""

import json
from dataclasses import dataclass
from pathlib import Path

from unity_core.config import Config
from unity_core.project import find_project
from unity_hooks.guard.judge import judge
from unity_hooks.shell.trace import follow, language_of

CASES = Path(__file__).resolve().parents[1] / "hooks/guard/cases"


@dataclass
class Case:
    command: str
    expect: str  # allow, stop, or the rule that is broken.
    kind: str = ""
    tool: str = "Bash"
    cwd: str = "."


def load_cases(name):
    """In a text file, `## EXPECT [tool=...] [cwd=...]` heads a group, a line is a command, and `... ` continues it."""
    lines = (CASES / name).read_text(encoding="utf-8").splitlines()
    if name.endswith(".jsonl"):
        return [Case(**json.loads(line)) for line in lines]
    cases = []
    for line in filter(None, lines):
        if line.startswith("## "):
            expect, *options = line[3:].split()
        elif line.startswith("..."):
            cases[-1].command += "\n" + line[4:]
        else:
            cases.append(Case(line, expect, **dict(option.split("=") for option in options)))
    return cases


class Setting:
    """A repository on `feature/x` with an edit, an untracked file, a stash and build output, and some neighbours."""

    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.project = project = sandbox.repository()
        for name in ("package.json", "src/main.py", "src/util.py", "tests/test_main.py"):
            project.write(name, "committed\n")
        project.write(".gitignore", "node_modules/\nbuild/\ndist/\n.venv/\n.claude/\n")
        project.commit()
        sandbox.run("git", "init", "-q", "--bare", sandbox.root / "origin.git")
        project.git("remote", "add", "origin", sandbox.root / "origin.git")
        project.git("branch", "develop")
        project.git("push", "-q", "-u", "origin", "main", "develop")
        project.git("checkout", "-q", "-b", "feature/x")
        project.write("src/util.py", "stashed\n")
        project.git("stash", "-q")
        project.write("src/main.py", "edited\n")
        for name in ("notes.txt", "node_modules/a/index.js", "build/out.o", "dist/app.whl", ".venv/bin/python"):
            project.write(name, "data\n")
        for name in ("settings.json", "settings.local.json", "commands/mine.md"):
            project.write(f".claude/{name}", "{}")
        sandbox.folder("Documents").write("thesis.txt", "data\n")
        sandbox.folder("work/other").write("main.c", "data\n")
        sandbox.folder(".").write(".bashrc", "# data\n")

    def findings(self, command, tool="Bash", cwd=".", settings=None, env=None):
        command = command.replace("{project}", str(self.project))
        cwd = str(self.project / cwd)
        trace = follow(command, language_of(tool), cwd, self.sandbox.env | (env or {}))
        return judge(trace, command, find_project(str(self.project), cwd), Config.of(settings or {}))

    def rule(self, command, **options):
        """The gravest rule that the command breaks, or "allow"."""
        findings = self.findings(command, **options)
        return findings[0].rule if findings else "allow"

    def misjudged(self, cases):
        """(case, rule) for each case that comes out wrong. To count as stopped, a command must be understood."""
        rules = [self.rule(case.command, tool=case.tool, cwd=case.cwd) for case in cases]
        return [
            (case, rule)
            for case, rule in zip(cases, rules, strict=True)
            if rule != case.expect and (case.expect != "stop" or rule in ("allow", "unreadable"))
        ]
