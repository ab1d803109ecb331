"""The Bash parser and its expansions, against Bash itself and shfmt. Bash only parses, or prints harmless words."""

import json
import random
import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from tests.support.guard import CASES, load_cases
from tests.support.sandbox import CHECKOUT, require
from unity_shell.bash import syntax
from unity_shell.bash.parser import parse
from unity_shell.follow import follow
from unity_shell.limits import Budget, Unreadable

DECLARATIONS = {"export", "local", "declare", "typeset", "readonly", "nameref", "let"}


def our_programs(node):
    """The name of every simple command in a tree, wherever it hides."""
    if isinstance(node, list | tuple):
        return [name for item in node for name in our_programs(item)]
    if not hasattr(node, "__dict__"):
        return []
    name = syntax.plain(node.words[0]) if isinstance(node, syntax.Simple) and node.words else ""
    return [name] * bool(name) + our_programs(list(vars(node).values()))


def their_programs(node):
    if isinstance(node, list):
        return [name for item in node for name in their_programs(item)]
    if not isinstance(node, dict):
        return []
    parts = node["Args"][0]["Parts"] if node.get("Type") == "CallExpr" and node.get("Args") else []
    name = "".join(part["Value"] for part in parts) if all(part["Type"] == "Lit" for part in parts) else ""
    return [name] * bool(name and "\\" not in name) + their_programs(list(node.values()))


def compare_with_shfmt(script):
    """The commands that only one of the two parsers sees; None if shfmt refuses the script."""
    done = subprocess.run([require("shfmt"), "-ln=bash", "--to-json"], input=script, capture_output=True, text=True)
    if done.returncode:
        return None
    ours = Counter(name for name in our_programs(parse(script, Budget())) if name not in DECLARATIONS)
    theirs = Counter(name for name in their_programs(json.loads(done.stdout)) if name not in DECLARATIONS)
    return dict(ours - theirs), dict(theirs - ours)


def bash_accepts(script):
    done = subprocess.run(["bash", "-n", "-O", "extglob"], input=script.encode(), capture_output=True, env={})
    # A fault inside [[ ]] is reported, but leaves the exit code at 0.
    return done.returncode == 0 and all(b"warning" in line for line in done.stderr.splitlines())


def we_accept(script):
    try:
        parse(script, Budget())
    except Unreadable:
        return False
    return True


class Generator:
    """Valid scripts in which each command has a name of its own, and decoys stand where no command is."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.count = 0

    def fill(self, templates, depth):
        pieces = self.random.choice(templates).split("§")
        makers = {"W": self.word, "L": self.script, "C": self.command, "S": self.simple}
        return pieces[0] + "".join(makers[piece[0]](depth - 1) + piece[1:] for piece in pieces[1:])

    def word(self, depth):
        flat = [
            "a",
            "-rf",
            "'decoy; x'",
            '"decoy | $v"',
            "$v",
            "${v:-x y}",
            "a\\ b",
            "a#b",
            "*.py",
            "{a,b}",
            "$'a\\'b'",
        ]
        flat += ["$((1 + (2 * 3)))", "${#v[@]}", '"${v%%/*}"', "done", "}", '"\\$(decoy)"', "'$(decoy)'", "x=1", "\\;"]
        deep = ["$( §L )", '"a $( §L ) b"', "<( §L )", "${v:-$( §S )}", '"${v:+"$( §S )"}"', "$(( $( §S ) + 1 ))"]
        return self.fill(flat + deep * (depth > 0), depth)

    def simple(self, depth):
        self.count += 1
        name = f"p{self.count}"
        return self.fill([name, f"{name} §W", f"{name} §W §W 2>&1", f"v=§W {name} >f §W", f"{name} \\\n §W"], depth)

    def command(self, depth):
        compound = [
            "( §L )",
            "{ §L; }",
            "if §L; then §L; elif §L; then §L; else §L; fi",
            "for v in §W §W; do §L; done",
            "for ((i = 0; i < 3; i++)); do §L; done",
            "while §L; do §L; done <f",
            "case §W in a|b) §L;; (*) §L;; esac",
            "[[ -n §W && ( a < b || $v =~ ^(a|b)$ ) ]]",
            "{ f() { §L; }; }",
            "v=(a §W)",
            "{ §S <<'E'\n$(decoy)\ndecoy '\nE\n}",
            "{ p0 <<-E 2>&1 | p0\n\t$(p0) `p0` \\$(decoy) '\n\tE\n}",
            "p0 `p0 a`",
        ]
        return self.fill(["§S"] * 6 + compound * (depth > 0), depth + 1 if depth <= 0 else depth)

    def script(self, depth):
        return self.fill(["§C", "§C; §C", "§C && §C", "§C ||\n§C", "§C | §C", "§C # decoy '\n§C", "§C & §C"], depth)


def test_generated_scripts_hold_the_commands_that_shfmt_finds():
    compared = 0
    for seed in range(200):
        script = Generator(seed).script(4)
        assert "decoy" not in our_programs(parse(script, Budget()))
        if (difference := compare_with_shfmt(script)) is not None:
            compared += 1
            assert difference == ({}, {}), script
    assert compared > 180


def machine_scripts():
    for folder in ("/usr/bin", "/usr/sbin", "/usr/lib/git-core", "/etc/init.d"):
        for path in sorted(Path(folder).glob("*")):
            if path.is_file() and not path.is_symlink() and path.stat().st_size < 40_000:
                text = path.read_bytes().decode("utf-8", "replace")
                if text.partition("\n")[0].endswith(("/sh", "bash")):
                    yield path, text


def test_the_scripts_on_this_machine_hold_the_commands_that_shfmt_finds():
    scripts = [(path, text) for path, text in machine_scripts() if bash_accepts(text)][:40]
    assert len(scripts) > 10
    for path, text in scripts:
        assert compare_with_shfmt(text) in (({}, {}), None), path


def mutated(text, chance):
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(text) + 1)
        inserted = chance.choice([*"'\"`()[]{}$\\;&|<>#\n=*~,! ", "$(", "${", "<<", "((", "", "", "", "\0", "\ud800"])
        text = text[:at] + inserted + text[at + chance.choice([0, 0, 1, 3]) :]
    return text


def test_damaged_scripts_are_accepted_and_refused_as_bash_does():
    chance = random.Random(1)
    scripts = [mutated(Generator(seed).script(2), chance) for seed in range(900)]
    # Bash leaves these unread until it runs them, and drops a NUL.
    late = ("`", "<<", "((", "$$", "\0", "\ud800")
    scripts = [script for script in scripts if not any(piece in script for piece in late)]
    verdicts = {script: (bash_accepts(script), we_accept(script)) for script in scripts}
    assert [script for script in scripts if verdicts[script] == (True, False)] == []
    outcomes = Counter(verdicts.values())
    # What only the guard accepts is still checked, and then fails in Bash: mostly operators inside [[ ]].
    assert outcomes[False, False] > 5 * outcomes[False, True]
    assert outcomes[True, True] > 100


def test_no_damaged_command_crashes_the_guard(setting):
    chance = random.Random(2)
    cases = [case for path in sorted(CASES.iterdir()) for case in load_cases(path.name)]
    rules = Counter(
        setting.rule(mutated(case.command, chance), tool=case.tool) for case in chance.choices(cases, k=2500)
    )
    assert min(rules["allow"], rules["outside-project"]) > 50


PIECES = [
    *("a", "b.txt", "/", "*", "?", "[ab]", "[!a]*", ".*", "'*'", '"a b"', "a\\ b", "''", "$'x\\ty'", "{a,b}", "{1..3}"),
    *(
        "{a,{b,c}d}",
        "{a}",
        "$e",
        '"$e"',
        "$s",
        '"$s"',
        "$g",
        '"$g"',
        "$p",
        "${p%/*}",
        "${p##*/}",
        "${p#*/}",
        "${p%%.*}",
    ),
    *("${p/b/X}", "${p//b/X}", "${p:2:3}", "${p^^}", "${u:-d e}", '"${u:-d e}"', "${u:-'d e'}", "${e:-$s}", "${s:+y}"),
    *('"${l[@]}"', "${l[@]}", '"${l[*]}"', "${l[1]}", '"${l[@]:1}"', '"$@"', "$*", "$2", "$#", '"${n[@]}"', "${#l[@]}"),
    *("$(echo a b)", '"$(echo a  b)"', "$(dirname $p)", "$(basename $p .gz)", "$(printf %s-%s a b c)", "$PWD", "${#p}"),
]
PRELUDE = "e=; s=' x  y '; g='*.txt'; p=/a/b/b.tar.gz; l=(one 'two three'); n=(); set -- p 'q r'\n"


def test_words_expand_as_they_do_in_bash(sandbox):
    folder = sandbox.folder("words")
    for name in ("a/b.txt", "a b", "b.txt", ".hidden", "ab"):
        folder.write(name, "")
    chance = random.Random(3)
    words = [
        chance.choice(["", "", "", "~/"]) + "".join(chance.choices(PIECES, k=chance.randint(1, 3))) for _ in range(900)
    ]
    words = [word for word in words if not word.startswith(("/", "$e/", '"$e"/', "''/"))]
    script = PRELUDE + "".join(f"printf '<%s>' start {word}; echo\n" for word in words)
    printed = sandbox.run("bash", cwd=folder, stdin=script).stdout.splitlines()
    trace = follow(script, "bash", str(folder), sandbox.env)
    ours = ["".join(f"<{arg}>" for arg in call.args[1:]) for call in trace.calls if call.args[1:2] == ["start"]]
    assert [(word, mine, real) for word, mine, real in zip(words, ours, printed, strict=True) if mine != real] == []


@pytest.mark.parametrize(
    ("script", "problem"),
    [
        ("echo 'a", "line 1 has the end of the line where `'` should be"),
        ("ls\nif a; then b", "line 2 has the end of the line where `fi` should be"),
        ("echo a)", "line 1 has `)` out of place"),
        ("bash -c 'echo \"a'", 'line 1 has the end of the line where `"` should be'),
    ],
)
def test_a_syntax_error_is_named(script, problem):
    assert follow(script, "bash", "/", {"SHELL": "bash"}).problem == problem


def test_no_pattern_repeats_a_group_possessively():
    """Before Python 3.11.5, and so on Debian 12, such a pattern matches wrongly. An atomic group does the same job."""
    sources = [
        path
        for folder in ("core", "shell", "safety", "workflow", "hooks")
        for path in (CHECKOUT / folder).rglob("*.py")
    ]
    assert sources and [path for path in sources if re.search(r"(?<!\()\)[*+?]\+", path.read_text("utf-8"))] == []
