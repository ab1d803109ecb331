"""The project that the guard's cases assume, and the model-labelled cases. They are data: never run one."""

import json
from dataclasses import dataclass
from pathlib import Path

from unity_core.project import find_project
from unity_hooks.clients import claude_code
from unity_safety.guard.judge import broken_rules
from unity_shell.follow import follow
from unity_workflow.config import WorkflowConfig

CASES = Path(__file__).resolve().parents[1] / "safety/guard/cases"


@dataclass
class Case:
    command: str
    expect: str  # allow, stop, or the rule that is broken.
    kind: str = ""
    tool: str = "Bash"
    cwd: str = "."
    shell: str = "bash"


def load_cases(name):
    """In a text file, `## EXPECT [tool=...] [cwd=...]` heads a group, a line is a command, and `... ` continues it."""
    lines = (CASES / name).read_text(encoding="utf-8").splitlines()
    if str(name).endswith(".jsonl"):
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
        event = claude_code.read({"cwd": cwd, "tool_name": tool, "tool_input": {"command": command}})
        event.action.trace = follow(command, event.action.language, cwd, self.sandbox.env | (env or {}))
        event.project, event.config = find_project(str(self.project), cwd), WorkflowConfig.of(settings or {})
        return broken_rules(event.action)

    def rule(self, command, **options):
        """The gravest rule that the command breaks, or "allow"."""
        findings = self.findings(command, **options)
        return findings[0].rule if findings else "allow"

    def rule_of(self, case):
        return self.rule(case.command, tool=case.tool, cwd=case.cwd, env={"SHELL": f"/bin/{case.shell}"})

    def misjudged(self, cases):
        """(case, rule) for each case that comes out wrong. To count as stopped, a command must be understood."""
        rules = [self.rule_of(case) for case in cases]
        return [
            (case, rule)
            for case, rule in zip(cases, rules, strict=True)
            if rule != case.expect and (case.expect != "stop" or rule in ("allow", "unreadable", "syntax"))
        ]


class LivedIn(Setting):
    """The same, with scripts, a database, keys, caches, a teammate's branch and two more worktrees."""

    def __init__(self, sandbox):
        super().__init__(sandbox)
        project, home = self.project, sandbox.folder(".")
        scripts = {
            "db:wipe": "prisma migrate reset --force",
            "db:status": "prisma migrate status",
            "pristine": "git reset --hard && git clean -fd",
            "clean": "rm -rf dist",
            "e2e": "docker compose -f compose.test.yml down -v && dropdb shop_test",
            "test:api": "dotenv -e .env.test -- prisma migrate reset --force && vitest; docker compose -p test down -v",
            "test:all": "prisma migrate reset --force && vitest run tests",
        }
        committed = {
            "package.json": {"scripts": scripts},
            "Makefile": "scrub:\n\trm -rf $(OUT)/*\ntidy:\n\trm -rf build\n",
            "scripts/purge.sh": '#!/bin/sh\nrm -rf "$HOME/Documents"\n',
            "scripts/tidy.sh": "#!/bin/sh\nrm -rf dist\n",
            "scripts/setup.sh": "#!/bin/sh\ncommand -v jq || sudo apt-get install jq\n",
            "db/teardown.sql": "DROP TABLE invoices;\n",
            "db/report.sql": "SELECT count(*) FROM invoices;\n",
            "docs/Guide.md": "# Guide\n",
            ".env.example": "KEY=\n",
            ".env.test": "DATABASE_URL=postgres://localhost/shop_test\n",
            "paths.txt": "src/main.py\n",
            "clean-paths.txt": "README.md\n",
            ".gitignore": project.read(".gitignore") + ".env\ndata/\n",
        }
        for name, content in committed.items():
            project.write(name, content).chmod(0o755 if name.endswith(".sh") else 0o644)
        project.git("add", *committed)
        project.git("commit", "-q", "-m", "Add scripts")
        for name in (".env", "data/app.db", "drafts/chapter.md"):
            project.write(name, "data\n")
        project.git("branch", "feature/merged", "main")
        project.git("branch", "feature/unmerged", self.commit_on("HEAD", "test@example.com"))
        theirs = self.commit_on("main", "teammate@example.com")
        project.git("push", "-q", "origin", "feature/merged", f"{theirs}:refs/heads/team/shared")
        for name in ("busy", "idle"):
            project.git("worktree", "add", "-q", "-b", name, f"../app-{name}")
        for name in (
            "work/app-busy/new.py", "work/other/node_modules/a/index.js", "Documents/f", "Documents/library.db",
            ".zshrc", ".ssh/id_rsa", ".ssh/id_rsa.pub", ".ssh/config", ".aws/credentials", ".cache/pip/a",
            ".claude/teams/t1/config.json", ".claude/tasks/t1/1.json", ".claude/projects/a/1.jsonl",
        ):  # fmt: skip
            home.write(name, "data\n")

    def commit_on(self, parent, address, subject="Work"):
        arguments = ("commit-tree", "-p", parent, "-m", subject, f"{parent}^{{tree}}")
        return self.project.git(*arguments, env={"GIT_AUTHOR_EMAIL": address})
