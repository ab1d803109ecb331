"""Which pack knows which program, so that a command loads no other. `scripts/pack-index` writes it from the packs."""

import json
import os
from functools import cache

FOLDER = os.path.join(os.path.dirname(__file__), "data")
FILE = os.path.join(FOLDER, "index.json")


@cache
def packs_by_program() -> dict[str, str]:
    with open(FILE, "rb") as file:
        packs: dict[str, str] = json.load(file)
    return packs
