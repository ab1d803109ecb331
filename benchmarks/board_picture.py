"""Takes the README's picture of the board, over made-up data.

Run from the checkout:  python -m benchmarks.board_picture [FOLDER]
"""

import random
import sys
import tempfile
from contextlib import ExitStack
from datetime import date, timedelta

from tests.support.board import chromium, serving, store_dispatch, store_live, usage_line
from tests.support.harness import PlayedSession, reply_row
from tests.support.sandbox import CHECKOUT, Sandbox
from unity_core.system import locks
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
STEPS = "- [ ] Handle 3-D Secure redirects\n  - parent: Charge a saved card\n- [x] Idempotency key per cart\n"
TASKS = ["Store card tokens", "Card picker in the cart", "Charge a saved card", "Orders table and migration"]
SPEC = "Move the webhooks to the v2 events\nTarget: src/payments/\nAcceptance: `make test` passes."


def open_session(project, name, session_id, block, context, status="busy", **fields):
    session = PlayedSession(project, session_id)
    session.start()
    session.prompt()
    reply = reply_row((900, 2000, context, 300), uuid="2")
    reply["message"]["content"] = [block]
    session.log({"type": "user", "uuid": "1", "timestamp": reply["timestamp"], "message": {"content": SPEC}}, reply)
    project.write(f".claude/.unity-state/sessions/{session_id}/meter.json", {"context_size": 200_000})
    store_live(project, name, status, sessionId=session_id, **fields)
    return session


def shell(project, command):
    event = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": command}
    project.hook("guard", event | {"hook_event_name": "PreToolUse"})


def fill_sessions(project, held):
    migrate = {"type": "tool_use", "name": "Bash", "input": {"command": "npm run db:migrate"}}
    asking = open_session(project, "shop-4f", "s1", migrate, 58_000, "waiting", waitingFor="permission prompt")
    asking.unity("tasks", "start", "Paginate")
    edit = {"type": "tool_use", "name": "Edit", "input": {"file_path": "src/payments/redirect.ts"}}
    overnight = open_session(project, "overnight", "s2", edit, 121_000)
    overnight.command("yolo")
    overnight.unity("tasks", "start", "3-D Secure")

    running = {"status": "running", "round": 4, "rounds": 10, "cost": 3.18}
    lead = store_dispatch(project, "payments-v2", SPEC, group="checkout", **running)
    held.enter_context(locks.exclusive(lead.path(records.RUNNER_LOCK)))
    said = {"type": "text", "text": "Four of the six handlers are moved. Refunds and disputes are next."}
    open_session(project, "payments-v2", lead.session, said, 84_000)
    store_dispatch(project, "card-picker", group="checkout", parent=lead.session, cost=0.84)
    store_dispatch(project, "receipt-mail", group="checkout", parent=lead.session, status="failed", cost=0.21)
    store_dispatch(project, "bump-dependencies", group="upkeep", round=3, rounds=5, cost=1.07)


def fill(project, held):
    project.git("switch", "-qc", "feature/checkout")
    for name, text in (("ROADMAP", ROADMAP), ("TODO", TODO), ("DECOMPOSED", STEPS)):
        project.write(f"docs/{name}.md", text)
    project.commit()
    for command, lost in (("rm -r fixtures", "fixtures/cards.json"), ("rm notes/*.md", "notes/refunds.md")):
        path = project.write(lost, "Kept nowhere else.\n")
        shell(project, command)
        path.unlink()
        PlayedSession(project, "session-1").end()
    fill_sessions(project, held)

    rng, lines = random.Random(3), []
    for back in range(20, -1, -1):
        day, written = date.today() - timedelta(days=back), rng.choice([3000, 5000, 9000, 16000, 70000])
        for _ in range(rng.randint(20, 130) if day.weekday() < 5 else 0):
            counts = (rng.randrange(2000), rng.randrange(written), rng.randrange(60000), rng.randrange(3000))
            lines.append(usage_line(len(lines), f"{day}T12:00:00.000Z", TASKS[int(rng.triangular(0, 4, 0))], *counts))
    project.write(".claude/.session-usage.jsonl", "".join(lines))
    for command in ("git push --force origin main", "sudo apt-get install jq"):
        shell(project, command)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as held, chromium() as browser:
        project = Sandbox(scratch).repository("shop")
        project.unity("install")
        fill(project, held)
        board = held.enter_context(serving(project))
        shots = {f"{CHECKOUT}/docs/board.png": ("light", 1440, "")}
        if sys.argv[1:]:
            shots[f"{sys.argv[1]}/dark.png"] = ("dark", 1440, "#session=/payments-v2")
            shots[f"{sys.argv[1]}/narrow.png"] = ("light", 390, "#session=/payments-v2")
        for path, (scheme, width, selection) in shots.items():
            page = browser.new_page(viewport={"width": width, "height": 1260}, color_scheme=scheme)
            page.goto(board.new_address() + selection)
            page.wait_for_selector("#usage .figures")
            page.screenshot(path=path, full_page=True)
