"""A user's patterns: what sed makes of a file, against sed itself, and patterns that would run away."""

import random
import shlex

import pytest

from unity_shell import patterns
from unity_shell.globbing import matches

TEXT = "# Tasks\n\n- [ ] fix a+b (soon)\n- [x] a/b ab abb\n\n## Done\n- [x] Old $1 ^up\nlast a\n"
ADDRESSES = ["", "", "", "2", "$", "2,4", "/a/", "/Tasks/,/Done/", "3,$", r"/\[x\]/!", "/^$/", "/x/,+1"]
BASIC = [
    r"a",
    r"a*",
    r"^- \[ \]",
    r"ab\+",
    r"\(a\)\(b\)",
    r"a+b",
    r"(soon)",
    r"[[:upper:]]",
    r"$",
    r"^",
    r"a\|ab",
    r"a\/b",
]
BASIC += [r"[][]", r"\<a\>", r"$1 ^", r"b\{2\}", r".*", r"\w"]
EXTENDED = [r"(a|ab)(b*)", r"\(.*\)", r"a+", r"[^ ]+$", r"b{2}", r"^#+ ?"]
REPLACEMENTS = ["", "X", "[&]", r"\&", r"a\nb", r"\/"]


def test_an_edit_in_place_leaves_what_sed_leaves(place):
    chance, known = random.Random(9), 0
    for _ in range(400):
        extended = chance.random() < 0.3
        commands = []
        for _ in range(chance.randint(1, 2)):
            old, new = chance.choice(EXTENDED if extended else BASIC), chance.choice(REPLACEMENTS)
            substitution = f"s/{old}/{new}/{chance.choice(['', 'g', '2', 'I'])}"
            action = chance.choice([substitution] * 4 + ["d", "p", "a\\\nnew", "i new one", "c\\changed"])
            commands += ["-e", chance.choice(ADDRESSES) + action]
        args = [*(["-E"] if extended else []), *commands]
        (change,) = place.follow(f"sed -i.bak {shlex.join(args)} notes.md").effects
        if (after := change.text_after(TEXT)) is not None:
            known += 1
            assert after == place.sandbox.run("sed", *args, stdin=TEXT).stdout, args
    assert known > 300


@pytest.mark.parametrize(
    ("command", "after"),
    [
        (r"perl -pi -e 's/(\w)b/$1!/g' f", "a! a!\n"),
        ("perl -0pi -e 's/a/b/' f", None),
        ("sed -i 'N;d' f", None),
        (r"sed -i 's/a/\9/' f", None),
        ("echo c >> f", "ab ab\nc\n"),
        ("mystery > f", None),
        ("rm f", ""),
        ("""python -c 'import pathlib; pathlib.Path("f").write_text("a" + "b")'""", "ab"),
        ("""node -e 'fs.appendFileSync("f", "c")'""", "ab ab\nc"),
    ],
)
def test_the_text_that_a_change_leaves(place, command, after):
    assert place.follow(command).effects[0].text_after("ab ab\n") == after


DIFF = "--- a/f\t2020\n+++ b/f\n@@ -1 +1 @@\n-old\n+new\n--- a/gone\n+++ /dev/null\n@@ -1 +0,0 @@\n-old\n"


@pytest.mark.parametrize("command", ["git apply fix.diff", "patch -p1 < fix.diff", "cat fix.diff | git apply -"])
def test_a_diff_changes_each_of_its_files(place, command):
    place.write("fix.diff", DIFF)
    changes = [(change.kind, place.short(change.path), change.text) for change in place.follow(command).effects]
    assert changes == [("edit", "f", "new\n"), ("delete", "gone", None)]


@pytest.mark.parametrize(
    ("more", "text"),
    [
        ("", "new"),
        ("print(1, file=file)", None),
        ("for line in lines: file.write('x')", None),
        ("if a: file.write('x')", None),
    ],
)
def test_what_python_writes_to_an_open_file_is_known_unless_more_may_follow(place, more, text):
    (change,) = place.follow(f"python <<E\nwith open('f', 'w') as file:\n file.write('new')\n {more}\nE").effects
    assert "new" in change.text
    assert change.text_after("") == text


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(patterns, "MAX_SECONDS", 0.05)


RUNAWAY, BAIT = "^(a|aa)+$", "a" * 200 + "!"


@pytest.mark.parametrize("pattern", [RUNAWAY, "(", "(a{9999}){9999}", "a" * 5000, "(" * 2000 + ")" * 2000], ids=len)
def test_a_pattern_that_cannot_be_run_is_an_error(impatient, pattern):
    for function in (patterns.search, patterns.spans):
        with pytest.raises(patterns.PatternError):
            function(pattern, BAIT)


def test_no_command_stalls_on_its_own_pattern(place, impatient):
    place.write(f"logs/{BAIT}", f"{BAIT}\n" * 100)
    (change,) = place.follow(f"sed -i -E 's/{RUNAWAY}/done/' notes").effects
    assert change.text_after(f"{BAIT}\n" * 100) is None
    for command in (f"grep -E '{RUNAWAY}' logs/* | xargs rm", f"cd logs; fd '{RUNAWAY}' -x rm"):
        assert "logs/" + BAIT not in place.deleted(command)
    assert place.deleted(f"gci logs | ? Name -match '{RUNAWAY}' | ri", tool="powershell") == ["logs/<some>"]
    assert not matches(BAIT, "*a" * 100 + "b")
    assert not matches(BAIT, ("+(" + "a|" * 200 + "a)") * 2 + "b")


def test_patterns_are_matched_line_by_line():
    assert patterns.search(r"^print\(", "a\nprint(1)") == "print("
    assert patterns.spans(r"^\w+$", "ab\ncd") == [(0, 2), (3, 5)]
