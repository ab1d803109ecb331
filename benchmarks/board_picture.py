"""Takes the README's picture of the board, over made-up data.

Run from the checkout:  python -m benchmarks.board_picture [FOLDER]
"""

import json
import random
import sys
import tempfile
from contextlib import ExitStack
from datetime import date, timedelta

from tests.support.board import chromium, serving, store_dispatch, usage_line
from tests.support.sandbox import CHECKOUT, Sandbox
from unity_dispatch import records

ROADMAP = "- [~] Checkout with saved cards\n- [ ] Order history\n- [ ] Ship to Canada\n"
TODO = """- [~] Charge a saved card
  - parent: Checkout with saved cards
- [ ] Send the receipt by mail
  - parent: Checkout with saved cards
- [ ] Retry declined payments
  - blocked: needs the provider's sandbox key
- [x] Store card tokens
  - parent: Checkout with saved cards
- [x] Card picker in the cart
  - parent: Checkout with saved cards
- [x] Orders table and migration
  - parent: Order history
- [ ] Paginate past orders
  - parent: Order history
"""
STEPS = "- [~] Handle 3-D Secure redirects\n  - parent: Charge a saved card\n- [x] Idempotency key per cart\n"
TASKS = ["Store card tokens", "Card picker in the cart", "Charge a saved card", "Orders table and migration"]
SPEC = "Target: src/payments/\nChange: move the webhook handlers to the v2 events.\nAcceptance: `make test` passes."
MESSAGES = [("user", SPEC), ("assistant", "Six handlers use v1 events. Four are moved; refunds and disputes are next.")]


def fill(project, held):
    project.git("switch", "-qc", "feature/checkout")
    for name, text in (("ROADMAP", ROADMAP), ("TODO", TODO), ("DECOMPOSED", STEPS)):
        project.write(f"docs/{name}.md", text)
    lead = store_dispatch(
        project, "payments-v2", SPEC, group="checkout", status="running", round=4, rounds=10, cost=3.18
    )
    held.enter_context(records.lock(lead.path(records.RUNNER_LOCK)))
    rows = [{"type": role, "timestamp": lead.started, "message": {"content": text}} for role, text in MESSAGES]
    transcript = "".join(json.dumps(row) + "\n" for row in rows)
    project.sandbox.folder(".claude/projects/shop").write(f"{lead.session}.jsonl", transcript)
    store_dispatch(project, "card-picker", group="checkout", parent=lead.session, cost=0.84)
    store_dispatch(project, "receipt-mail", group="checkout", parent=lead.session, status="failed", cost=0.21)
    store_dispatch(project, "bump-dependencies", group="upkeep", round=3, rounds=5, cost=1.07)
    store_dispatch(project, "flaky-cart-test", group="upkeep", cost=0.46)

    rng, lines = random.Random(3), []
    for back in range(20, -1, -1):
        day, written = date.today() - timedelta(days=back), rng.choice([3000, 5000, 9000, 16000, 70000])
        for _ in range(rng.randint(20, 130) if day.weekday() < 5 else 0):
            counts = (rng.randrange(2000), rng.randrange(written), rng.randrange(60000), rng.randrange(3000))
            lines.append(usage_line(len(lines), f"{day}T12:00:00.000Z", TASKS[int(rng.triangular(0, 4, 0))], *counts))
    project.write(".claude/.session-usage.jsonl", "".join(lines))
    for command in ("git push --force origin main", "sudo apt-get install jq"):
        project.hook(
            "guard", {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}}
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as held, chromium() as browser:
        project = Sandbox(scratch).repository("shop")
        project.unity("install")
        fill(project, held)
        url = held.enter_context(serving(project))
        shots = {f"{CHECKOUT}/docs/board.png": ("light", 1440, "")}
        if sys.argv[1:]:
            shots[f"{sys.argv[1]}/dark.png"] = ("dark", 1440, "#session=/payments-v2")
            shots[f"{sys.argv[1]}/narrow.png"] = ("light", 390, "#session=/payments-v2")
        for path, (scheme, width, selection) in shots.items():
            page = browser.new_page(viewport={"width": width, "height": 1260}, color_scheme=scheme)
            page.goto(url + selection)
            page.wait_for_selector("#spec" if selection else "#usage .figures")
            page.screenshot(path=path, full_page=True)
