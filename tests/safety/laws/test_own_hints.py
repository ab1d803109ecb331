import random
import re
import warnings

import pytest

from unity_safety.laws.own_hints import hints_of

PIECES = (
    "a", "B", "ab", "c", ".", "|", "(", ")", "(?:", "(?P<n>", "(?=", "(?!", "(?i:", "[ab]", "[]a]", "[^(]",
    "*", "+", "?", "{0,2}", "{2}", "{", "}", r"\.", r"\(", r"\x61", r"\141", r"\b", r"\w", "^", "$", "(?#(c)", " ", "é",
)  # fmt: skip


@pytest.mark.parametrize(
    ("regex", "hints"),
    [
        (r"console\.log\(", ["console.log("]),
        (r"\bTODOs?\b", ["todo"]),
        (r"(?:print|puts)\s*\(", ["print", "puts"]),
        (r"(legacy)?_api|\d+", ["_api", ""]),
        (r"(?x) a b  # c", [""]),
    ],
)
def test_hints(regex, hints):
    assert hints_of(regex) == hints


def test_no_match_lacks_a_hint():
    chance, matches = random.Random(5), 0
    for _ in range(6000):
        regex = "".join(chance.choices(PIECES, k=chance.randint(1, 7)))
        try:
            with warnings.catch_warnings(action="ignore"):
                pattern = re.compile(regex)
        except re.error:
            continue
        hints = hints_of(regex)
        for _ in range(20):
            text = "".join(chance.choices("aaBbc.({} é", k=chance.randint(0, 6)))
            if pattern.search(text):
                matches += 1
                assert any(hint in text.lower() for hint in hints), (regex, text)
    assert matches > 1000
