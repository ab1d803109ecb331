"""The four task files.

`location` finds them, `markdown` and `model` read them, `actions` changes them, and `merge` merges them.
"""

TIERS = ("major", "minor", "decomposed")
FINALIZED = "finalized"
FILE_NAMES = {"major": "ROADMAP.md", "minor": "TODO.md", "decomposed": "DECOMPOSED.md", FINALIZED: "FINALIZED.md"}
READING_COMMANDS = ("list", "next", "show")  # Of `unity tasks`. The others change the ledger.
