"""The four task files.

`location` finds them, `markdown` and `model` read them, `actions` changes them, and `merge` merges them.
"""

TIERS = ("major", "minor", "decomposed")
FINALIZED = "finalized"
FILE_NAMES = {"major": "ROADMAP.md", "minor": "TODO.md", "decomposed": "DECOMPOSED.md", FINALIZED: "FINALIZED.md"}
READING_COMMANDS = ("list", "next", "show")  # Of `unity tasks`. The others change the ledger.


def is_branch_archive(name: str) -> bool:
    """Whether a file has a name that Unity gives, as in FINALIZED-20260304-181500-fix-login.md."""
    parts = name.lower().split("-", 3)
    if len(parts) < 4 or parts[0] != FINALIZED or not parts[3].endswith(".md"):
        return False
    return (len(parts[1]), len(parts[2])) == (8, 6) and (parts[1] + parts[2]).isdecimal()
