"""What `runs`, `edits`, `adds` and `check` of an own LAW match."""

import json
import random
import re

import pytest

from tests.support.workflow import edit, set_laws, shell, slash, write
from unity_safety.laws import own_check, own_patterns
from unity_shell import limits
from unity_shell.programs import sed


@pytest.fixture
def project(project):
    set_laws(project, read_before_edit="off", docs_before_push="off")
    return project


def own(project, **fields):
    project.write(".claude/laws/own.yml", {"rule": "Do it our way.", **fields})  # JSON is YAML too.


def wrong(judged, refused, allowed):
    """The commands that get the other verdict."""
    return [command for command in (*refused, *allowed) if (judged(command).decision == "deny") != (command in refused)]


RUNS = {
    "git commit --no-verify": (
        [
            "git commit --no-verify -m Fix",
            "git commit -m Fix --no-verify",
            "git commit -nm Fix",
            "git commit --no-verif -m Fix",
            "cd src && /usr/bin/git -C .. -c a.b=c commit -a --no-verify",
            "env A=1 timeout 5 nice git commit --no-verify",
            "bash -c 'git add . && git commit --no-verify'",
            'flag=--no-verify; eval "git commit $flag"',
            "rtk git commit --no-verify",
            "ssh host git commit --no-verify",
        ],
        [
            "git commit -m Fix",
            "git commit -m --no-verify",
            "git commit -am 'Never use --no-verify'",
            "git commit -mnew",
            "git commit --message=--no-verify",
            "git commit -uno -m Fix",
            "git push --no-verify",
            "git log --grep commit --no-verify",
            "echo git commit --no-verify",
            "grep -r 'git commit --no-verify' .",
            "cat <<'EOF'\ngit commit --no-verify\nEOF",
            "ls # git commit --no-verify",
            "git commit -m Fix; npm publish --no-verify",
        ],
    ),
    "git push --force main": (
        ["git push -f origin main", "git push origin +HEAD:main", "git push origin main --force"],
        ["git push origin main", "git push --force-with-lease origin main", "git push -f origin maintenance"],
    ),
    "git push": (["git push", "git --no-pager push -u origin x"], ["git stash push", "git commit -m push"]),
    "npm install": (
        ["npm i left-pad", "sudo npm --silent install", "NPM.cmd install"],
        ["pnpm install", "npm run install", "npm test -- install", "npm help install", "npm uninstall x"],
    ),
    "pip install": (["pip3.11 install x", "python3 -m pip install x"], ["pip list", "python install.py"]),
    "rm -rf": (["rm -fr x", "rm -R --force x", "echo x | xargs rm -r -f"], ["rm -r x", "rm -- -rf", "git rm -rf x"]),
    "kubectl --context=prod*": (
        ["kubectl get pods --context=production", "kubectl --context prod-eu apply -f x"],
        ["kubectl --context staging get pods", "kubectl --context staging logs product-api"],
    ),
    "terraform -auto-approve": (["terraform apply --auto-approve"], ["terraform apply -var approve=auto"]),
    "./scripts/deploy.sh": (["scripts/deploy.sh", "bash -x scripts/deploy.sh"], ["cat scripts/deploy.sh"]),
    "grep secrets.txt": (["grep -i key secrets.txt"], ["grep secrets.txt notes.md", "grep -e secrets.txt notes.md"]),
    "docker compose down -v": (["docker-compose -f a.yml down -v"], ["docker compose down", "docker -v"]),
    "gh pr merge": (["gh pr merge 3 --squash"], ["gh pr list --search merge", "gh pr comment 3 -b merge"]),
    "git push origin main": (
        ["git push", "git push -u origin HEAD"],
        ["git push origin topic", "git switch -c topic && git push", "git push --tags", "git push fork main"],
    ),
    "git add .": (["git add ./", "git add -- ."], ["git add ./src"]),
    "git rebase -i": (["git rebase --interactive HEAD~2"], ["git rebase main"]),
    "docker push": (["docker image push app"], ["docker run --rm app git push"]),
    "ssh prod reboot": (["ssh prod sudo reboot"], ["ssh test reboot"]),
    "python manage.py migrate": (["./manage.py migrate", "uv run manage.py migrate"], ["./manage.py check"]),
    "HUSKY=0 git commit": (
        ["HUSKY=0 git commit -m Fix", "export HUSKY=0; git commit", "env HUSKY=0 git commit"],
        ["git commit -m HUSKY=0", "HUSKY=1 git commit", "HUSKY=0 npm ci; git commit"],
    ),
}


@pytest.mark.parametrize("runs", RUNS)
def test_runs(project, judged, runs):
    project.write("src/a.py", "")
    own(project, runs=runs)
    assert wrong(judged, *RUNS[runs]) == []


def test_runs_leaves_out_what_follows_an_exclamation_mark(project, judged):
    own(project, runs=["git stash", "!git stash list", "git commit", "!git commit --signoff"])
    refused = ["git stash", "git stash list; git stash pop", "git commit -m '--signoff'"]
    assert wrong(judged, refused, ["git stash list", "git commit -sm Fix"]) == []


def test_runs_in_powershell(project, judged):
    own(project, runs=["npm publish", "Remove-Item -Recurse"])
    assert judged("Set-Location .; & npm.cmd publish", "PowerShell").decision == "deny"
    assert judged("remove-item build -recurse", "PowerShell").decision == "deny"
    assert judged("Write-Output 'npm publish'", "PowerShell").decision == ""


def test_the_way_that_the_law_itself_names_is_no_breach(project, judged):
    project.write("Makefile", "test:\n\tpytest -q\nquick:\n\tpytest -x\n")
    own(project, runs="pytest", instead="Use `make test` or uv run pytest.")
    assert wrong(judged, ["pytest", "python -m pytest", "make quick"], ["make test", "uv run pytest -x"]) == []


@pytest.mark.parametrize(
    ("edits", "covered", "spared"),
    [
        ("src/**", ["src/a.py", "src/deep/.b", "SRC/c.py"], ["lib/src/a.py", "srcs/a.py"]),
        ("*.{ts,tsx}", ["a.ts", "web/b.tsx"], ["a.tsv"]),
        ("migrations/", ["migrations/1.sql", "db/migrations/2.sql"], ["migrations.md"]),
        ("café/**", ["café/a.py", "cafe\u0301/a.py"], ["cafe/a.py"]),
        ("./config.py", ["config.py"], ["src/config.py"]),
        ("src\\**\\*.py", ["src/a.py", "src/x/a.py"], ["src/a.js"]),
        ("app/[id]/page.tsx", ["app/[id]/page.tsx"], ["app/new/page.tsx"]),
        (["src/**", "!src/cli/**"], ["src/a.py"], ["src/cli/a.py"]),
    ],
)
def test_edits_takes_paths_as_gitignore_does(project, judged, edits, covered, spared):
    own(project, edits=edits)
    refused = [name for name in (*covered, *spared) if judged(tool="Write", file_path=name, content="x").decision]
    assert refused == covered


def test_edits_covers_shell_writes_but_not_the_projects_own_generator(project, judged):
    project.write("api/gen/a.py", "x\n")
    project.write("scripts/generate.sh", "rm -rf api/gen\nmkdir api/gen\necho x > api/gen/a.py\n")
    project.write("more/gen/new.py", "x\n")
    (project / "link.py").symlink_to("api/gen/a.py")
    project.commit()
    own(project, edits="api/gen/*.py")
    refused = [
        "cd api/gen && echo y >> a.py",
        "sed -i s/x/y/ api/gen/*.py",
        "ls | tee api/gen/b.py",
        "cp README.md api/gen/a.py",
        "cp -r scripts/. api/gen && touch api/gen/c.py",
        "mv api/gen/a.py .",
        "mv api other",
        "mv more/gen api/",
        "rsync -a more/ api/",
        "echo y > api/gen/$(date +%s).py",
        "rm -r api",
        "git rm api/gen/a.py",
        "echo y > link.py",
        "python -c \"open('api/gen/a.py', 'w').write('y')\"",
    ]
    allowed = ["cat api/gen/a.py > copy.py", "cp api/gen/a.py .", "sed s/x/y/ api/gen/a.py", "bash scripts/generate.sh"]
    assert wrong(judged, refused, allowed) == []


def test_an_edit_of_a_searchs_results_counts_where_it_would_change_a_covered_file(project, judged):
    project.write("api/gen/a.py", "old_name()\n")
    project.write("src/deep/b.py", "old_name(); log(1)\n")
    own(project, edits="api/gen/")
    rename = "sed -i s/old_name/new_name/"
    refused = [f"find . -name '*.py' -exec {rename} {{}} +", f"grep -rl old_name . | xargs {rename}"]
    allowed = [
        f"find src -name '*.py' -exec {rename} {{}} +",
        f"find . -name '*.go' -exec {rename} {{}} +",
        f"find . -name '*.py' -not -path './api/*' -exec {rename} {{}} +",
        f"grep -rl --exclude-dir=gen old_name . | xargs {rename}",
        "grep -rl log . | xargs sed -i s/log/print/",
    ]
    assert wrong(judged, refused, allowed) == []
    own(project, edits="src/**", adds=r"print\(")
    assert wrong(judged, allowed[-1:], refused) == []


@pytest.mark.parametrize("place", ["../topic", ".claude/worktrees/topic", "trees/topic"])
def test_a_law_holds_in_a_worktree_that_the_session_is_not_in(project, judged, place):
    project.write("db/migrations/1.sql", "x\n")
    project.commit()
    project.git("worktree", "add", "-qb", "topic", place)
    own(project, edits=["/db/migrations/", "*.sql"])
    assert judged(tool="Write", file_path=f"{place}/db/migrations/2.py", content="x").decision == "deny"
    refused, allowed = [f"cd {place} && echo y > db/migrations/2.py"], [f"rm -r {place}", f"echo y > {place}/a.py"]
    assert wrong(judged, refused, allowed) == []


def test_deleting_installed_packages_breaks_no_law_about_the_projects_files(project, judged):
    for name in ("node_modules/orm/migrations/1.js", "web/node_modules/orm/migrations/1.js", "db/migrations/1.sql"):
        project.write(name, "x\n")
    own(project, edits="migrations/")
    assert wrong(judged, ["rm -r db", "rm -r db/migrations"], ["rm -rf node_modules", "rm -r web"]) == []


OLD = "def run():\n    print(total)\n    log(count)\n"


@pytest.mark.parametrize(
    ("old", "new", "refused"),
    [
        ("log(count)", "print(count)", True),
        ("log", "print", True),
        ("print(total)", "print(total)\n    print(total)", True),
        ("print(total)\n    log(count)", "pass\n    print('something else entirely', file=out)", True),
        ("log(count)", "log(count + 1)", False),
        ("print(total)", "log(total)", False),
        ("print(total)", "print(totals)", False),
        ("print(total)\n    log(count)", "log(count)\n    if count:\n        print(total)", False),
        ("log(count)", "pprint(count)", False),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_adds_looks_at_added_text_only(project, judged, old, new, refused, newline):
    project.write("src/a.py", OLD.replace("\n", newline))
    own(project, edits="src/**", adds=r"\bprint\(")
    replies = [
        judged(tool="Edit", file_path="src/a.py", old_string=old, new_string=new),
        judged(tool="Write", file_path="src/a.py", content=OLD.replace(old, new)),
        judged(f"cat > src/a.py <<'EOF'\n{OLD.replace(old, new)}EOF"),
    ]
    assert [bool(reply.decision) for reply in replies] == [refused] * 3


def test_adds_in_the_shell_and_in_a_notebook(project, judged):
    project.write("src/a.py", OLD)
    project.write("tools/t.py", OLD)
    own(project, edits="src/**", adds=r"print\(")
    refused = [
        "cp tools/t.py src/",
        "python3 -c \"open('src/a.py', 'a').write('print(2)')\"",
        "git apply <<'EOF'\n--- a/src/a.py\n+++ b/src/a.py\n@@ -3 +3 @@\n-    log(count)\n+    print(count)\nEOF",
        "git mv tools/t.py src/",
        "mv tools src/",
        "sed -i s/log/print/ src/a.py",
        'echo "print($RANDOM$UNSET_ELSEWHERE$(date))" >> src/a.py',
        "echo 'print(1)' > new.py && mv new.py src/b.py",
    ]
    allowed = ["sed -i s/count/n/ src/a.py", "mv src/a.py src/b.py", "rm src/a.py", "echo 'print(1)' > tool.py"]
    assert wrong(judged, refused, allowed) == []
    assert judged(tool="NotebookEdit", notebook_path="src/n.ipynb", new_source="print(1)").decision == "deny"


def test_a_refusal_says_what_and_what_instead_and_a_reminder_lets_it_run(project):
    own(project, adds="FIXME", runs="yarn", edits="**", instead="Use pnpm.")
    assert write(project, "a.txt", "ok\n  FIXME later\n").reason == (
        "LAW own refused this call, so none of it ran. It would add 'FIXME later' to a.txt. Do it our way. Use pnpm."
    )
    set_laws(project, own="remind")
    said = shell(project, "yarn add x")
    assert (said.decision, said.reminded) == ("", ["own"])
    set_laws(project, own="off")
    assert shell(project, "yarn add x").context == ""


def test_a_pattern_that_would_never_end_leaves_the_call_to_the_user(project):
    own(project, adds=r"^(a|aa|\w)+\1$")
    said = write(project, "a.txt", "a" * 200 + "!")
    assert (said.decision, "takes too long" in said.reason) == ("ask", True)


def test_no_hint_hides_a_match():
    chance = random.Random(1)
    parts = [
        "a",
        "B",
        "ab",
        ".",
        "[ab]",
        "(",
        "(?:",
        "(?i:",
        "(?=",
        "(?!",
        ")",
        ")",
        "|",
        "*",
        "+",
        "?",
        "{0,2}",
        "\\b",
    ]
    matched = 0
    for _ in range(4000):
        regex = "".join(chance.choices(parts, k=chance.randint(1, 7)))
        try:
            pattern = own_patterns.for_text(regex)
        except ValueError:
            continue
        for text in ("".join(chance.choices("aAbB ", k=chance.randint(0, 6))) for _ in range(10)):
            if re.search(regex, text):
                matched += 1
                assert pattern.may_match(text.lower()), (regex, text)
    assert matched > 1000


def test_check_gets_the_event_and_decides(project):
    project.write("check.sh", "tee event.json | grep -q 'import db' || exit 0\necho 'ui may not import db.'\nexit 1\n")
    own(project, edits="ui/**", check="sh check.sh")
    assert write(project, "core/a.py", "import db\n").decision == ""
    assert not (project / "event.json").exists()
    assert write(project, "ui/a.py", "import os\n").decision == ""
    assert "ui may not import db." in shell(project, "echo 'import db' > ui/a.py").reason
    event = json.loads(project.read("event.json"))
    assert event["tool_name"] == "Bash"
    assert event["unity"]["writes"] == [
        {"path": "ui/a.py", "kind": "overwrite", "added": "import db\n", "text": "import db\n"}
    ]


@pytest.mark.parametrize(("check", "why"), [("./missing", "exit code 127"), ("sleep 60", "was ended")])
def test_a_check_that_fails_is_not_taken_for_a_pass(project, judged, monkeypatch, check, why):
    monkeypatch.setattr(own_check, "MAX_SECONDS", 0.5 if "sleep" in check else 60)
    own(project, runs="make", check=check)
    reply = judged("make")
    assert (reply.decision, why in reply.reason) == ("ask", True)
    own(project, runs="make", check=check, default="remind")
    reply = judged("make")
    assert (reply.decision, why in reply.notices[0]) == ("", True)


def test_an_edit_that_takes_too_long_to_work_out_is_not_taken_for_a_pass(project, judged, monkeypatch):
    project.write("a.txt", "log(1)\n")
    own(project, adds=r"print\(")
    monkeypatch.setattr(sed, "edited", lambda *args, **options: limits.out_of_time())
    assert "could not check" in judged("sed -i s/log/print/ a.txt").reason


def test_only_the_user_weakens_an_own_law(project):
    project.write("scripts/check", "exit 0\n")
    own(project, runs="yarn", check="scripts/check --strict")
    project.write(".claude/laws/advice.yml", "rule: Be kind.\n")
    project.commit()
    commands = [
        "rm .claude/laws/own.yml",
        "mv .claude/laws/own.yml old.yml",
        "echo 'default: off' >> .claude/laws/own.yml",
        "unity config set laws.own remind",
        "unity config set --local laws.advice off",
        "echo 'exit 0' > scripts/check",
        "unity law new other --from - <<< 'rule: x'",
        "printf 'rule: x\\ncheck: ./mine' > .claude/laws/new.yml",
    ]
    assert [command for command in commands if shell(project, command).decision != "ask"] == []
    assert edit(project, ".claude/laws/own.yml", "yarn", "nothing").decision == "ask"
    assert edit(project, "scripts/check", "0", "1").decision == "ask"
    assert write(project, ".claude/laws/new.yml", "rule: x\ncheck: ./mine\n").decision == "ask"
    assert write(project, ".claude/laws/new.yml", "rule: Run the checks.\nruns: make\n").decision == ""
    assert shell(project, "unity law list; unity law test ls").decision == ""
    slash(project, "yolo")
    assert edit(project, ".claude/laws/own.yml", "yarn", "nothing").decision == "deny"


def test_adds_finds_one_new_match_among_very_many(project, judged):
    project.write("a.py", old := "print(x)\n" * 12_000)
    own(project, adds=r"print\(")
    assert judged(tool="Write", file_path="a.py", content=f"y = 1\n{old}z = 1\n").decision == ""
    assert "'print(z)'" in judged(tool="Write", file_path="a.py", content=f"y = 1\n{old}print(z)\n").reason
