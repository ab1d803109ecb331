"""zsh's grammar and expansions, against zsh itself. It only parses, or prints harmless words."""

import random
import re
import subprocess

import pytest

from tests.shell.test_parser import Generator, mutated, our_programs
from tests.support.api import call
from tests.support.sandbox import require
from unity_core.claude.shell import posix_name
from unity_shell.bash.parser import Parser
from unity_shell.follow import follow
from unity_shell.limits import Budget
from unity_shell.zsh.parser import ZshParser

PRELUDE = "e=; s=' x  y '; g='*.txt'; p=/a/b/c.tar.gz; l=(one 'two three' x/four); n=(); set -- p 'q r'\n"
PIECES = r"""
    a b.txt * ? [ab] .* '*' "a_b" '' {a,b} {1..3} (a|ab) $e "$e" $s "$s" $g "$g" $p $l "$l" "$l[@]" "${l[@]}" ${l[*]}
    $l[1] ${l[2]} $l[-1] $l[2,3] "$l[1]" $p[2] $p[2,4] $#l ${#l} ${#p} $n "$n" "${n[@]}" $@ "$@" $2 $# $p:h $p:t $p:r
    $p:e $p:h:t "$p:h" ${p:h:h} ${p:u} ${l:t} ${p%/*} ${p##*/} ${p/b/X} ${p:2:3} ${l%e} ${u:-d} ${s:+y} ${=s} $=s
    ${(s:/:)p} ${(j:,:)l} ${(U)p} "${(@)l}" ${${p:h}:t} ${l:#t*} ${+p} ${+u} ${l[@]:1} ${~g} $(dirname\ $p) $PWD
""".replace("\\ ", "\0").split()


def printed_by_both(sandbox, script):
    folder = sandbox.folder("words")
    for name in ("a/b.txt", "a/c/d.txt", "a b", "b.txt", ".hidden", "ab"):
        folder.write(name, "")
    real = sandbox.run(require("zsh"), "-f", "+o", "nomatch", cwd=folder, stdin=script).stdout.splitlines()
    trace = follow(script, "bash", str(folder), sandbox.env | {"SHELL": "/bin/zsh"})
    assert trace.problem == ""
    shown = [call.args[1:] for call in trace.calls if call.name == "printf" and call.args[1:2] == ["start"]]
    return ["".join(f"<{arg}>" for arg in args) for args in shown], real


def test_words_expand_as_they_do_in_zsh(sandbox):
    chance = random.Random(3)
    words = ["%".join(chance.choices(PIECES, k=chance.randint(1, 2))).replace("\0", " ") for _ in range(900)]
    words = [word for word in words if not word.endswith("%(a|ab)")] + ["**/*.txt", "a/**/d.txt", "*(D)", "z*(N)"]
    # zsh expands braces after arrays, so it repeats fewer of the same words.
    words = [word for word in words if not (re.search(r"\{\w[,.]", word) and re.search(r"\bl\b|@|=s|\(s:|\*", word))]
    words += ["$p:h/{a,b}", "*(.)", "*(/)", "x${^l}y", "a/(c)/d.txt"]
    ours, real = printed_by_both(sandbox, PRELUDE + "".join(f"printf '<%s>' start {word}; echo\n" for word in words))
    assert [(word, mine, theirs) for word, mine, theirs in zip(words, ours, real, strict=True) if mine != theirs] == []


@pytest.mark.parametrize(
    "script",
    [
        "for x (a b) T $x",
        "for x in a b; T $x",
        "for x in a b; { T $x }",
        "foreach x (a b); T $x; end",
        "{ T a } always { T b}",
        "if [[ a = a ]] { T yes } else { T no }",
        "() { T $1 } first",
        "function { T anonymous }",
        "f() T $1; f one",
        "echo a | read v; T $v",
        "l=(a b); l[1]=c; l+=(d); T $l",
        "l=(a b); l=c; T $l",
        "typeset -A m; m[k]=v; T $m[k]",
        "setopt sh_word_split; s='a b'; T $s",
        "setopt globdots; T *",
        "T $(print -l a b)",
        """T ${(f)"$(echo 'a b\\nc')"}""",
        "nocorrect T a",
        "case ab in (a|ab) T yes;; esac",
        "if true; then; fi; T after",
    ],
)
def test_its_own_forms_do_what_they_do_in_zsh(sandbox, script):
    ours, real = printed_by_both(sandbox, f"T() {{ printf '<%s>' start \"$@\"; echo; }}\n{script}\n")
    assert ours == real != []


@pytest.mark.parametrize(
    ("command", "deleted"),
    [
        ("p=$PWD/src/a; rm -rf $p:h", ["src"]),
        ("a=(build ~/Documents); for d in $a; do rm -rf $d; done", ["build", "~/Documents"]),
        ("d='my files'; rm -rf $d", ["my files"]),
        ("repeat 2 rm a", ["a"]),
        ("=rm a", ["a"]),
        ("noglob rm a &!", ["a"]),
        ("cat =(rm a)", ["a"]),
    ],
)
def test_what_a_command_deletes_in_zsh(place, command, deleted):
    assert place.deleted(command, SHELL="/bin/zsh") == deleted
    assert place.deleted(f"zsh <<'END'\n{command}\nEND") == deleted


def test_a_forced_redirection_overwrites(place):
    (change,) = place.follow("echo >! notes", SHELL="zsh").effects
    assert (change.kind, place.short(change.path)) == ("overwrite", "notes")


def test_the_commands_in_a_script_that_both_shells_take_are_the_same():
    compared = 0
    for seed in range(150):
        script = Generator(seed).script(3)
        refusal = subprocess.run([require("zsh"), "-fn"], input=script.encode(), capture_output=True).stderr
        if not refusal and not re.search(r"[^;] }", script):  # In zsh, a lone brace is no argument.
            compared += 1
            trees = [parser(script, Budget()).script() for parser in (Parser, ZshParser)]
            assert our_programs(trees[0]) == our_programs(trees[1]), script
    assert compared > 100


def test_no_damaged_script_crashes_it(place):
    chance = random.Random(5)
    forms = ["for x (W) rm W", "if [[ W ]] { rm W }", "() { rm W } W", "repeat W rm W", "rm W W >! W", "l[W]=W"]
    problems = set()
    for _ in range(2000):
        script = "".join(chance.choice(PIECES) if char == "W" else char for char in chance.choice(forms))
        env = place.sandbox.env | {"SHELL": "zsh"}
        problems.add(follow(PRELUDE + mutated(script, chance), "bash", str(place.folder), env).problem_kind)
    assert problems == {"", "syntax"}


@pytest.mark.parametrize(
    "env", [{"SHELL": "/bin/sh"}, {"SHELL": "/bin/bash"}, {"SHELL": "/bin/bash", "CLAUDE_CODE_SHELL": "zsh"}], ids=str
)
def test_the_shell_is_the_one_that_the_client_picks(sandbox, client, api, env):
    require("zsh")
    api.script(call("Bash", command="echo ${ZSH_VERSION:+zsh}${BASH_VERSION:+bash}"))
    client.ask(sandbox.repository(), "go", mode="bypassPermissions", env=env | {"IS_SANDBOX": "1"})
    assert api.requests[-1].tool_results == [(posix_name(sandbox.env | env), False)]
