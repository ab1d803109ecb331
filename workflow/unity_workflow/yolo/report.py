"""The report on a YOLO run: each closed task with its test plan, commit and cost, and what needs the user."""

from __future__ import annotations

import os
import time

from unity_core import files, journal, secrets
from unity_core.claude import transcripts
from unity_core.project import YOLO_FLAG
from unity_core.session import METER, Session
from unity_core.wording import clip, first_few, on_one_line
from unity_safety import guard_log
from unity_safety.action import Actor, Verdict
from unity_workflow import usage, yolo
from unity_workflow.ledger.agenda import Agenda
from unity_workflow.ledger.model import Ledger
from unity_workflow.usage.history import UsageHistory
from unity_workflow.usage.recorder import logged_cost
from unity_workflow.usage.report import Total, UsageReport
from unity_workflow.usage.timeline import MAX_TEXT
from unity_workflow.yolo import commits, news, reflog
from unity_workflow.yolo.logbook import Closed, Logbook
from unity_workflow.yolo.ownership import Ownership

MAX_REPLY = 20_000
MAX_LISTED = 50


def begin(session: Session) -> None:
    files.remove(session.path(f"{yolo.LOGBOOK}.json"))
    logbook = Logbook(session)
    logbook.path = session.project.state_path("reports", f"yolo-{time.strftime('%Y-%m-%d-%H%M%S')}-{session.id[:8]}.md")
    logbook.started, logbook.since = journal.local_time(), usage.timestamp()
    logbook.dollars_before = _dollars_so_far(session)
    logbook.watch_commits()
    logbook.save()


def finish(session: Session, ending: str, *, closing_words_follow: bool = False) -> str:
    """Gives the sentence that tells the user where the report is."""
    logbook = Logbook(session)
    news.tell(session, f"ended. {ending}")
    if not logbook.path:
        return ""
    logbook.note_models_commits()
    logbook.ending = f"{journal.local_time()}. {ending}"
    logbook.awaits_closing_words = closing_words_follow
    logbook.left = _left_for_the_user(session)
    _save(session, logbook)
    return f"The report is in {logbook.path}"


def close_if_ended(session: Session) -> None:
    """The logbook goes once the session does other work, whose cost would otherwise count as the run's."""
    if Logbook(session).ending:
        files.remove(session.path(f"{yolo.LOGBOOK}.json"))


def update(actor: Actor, verdict: Verdict, last_reply: str | None) -> None:
    """`last_reply` is None if the turn was cut short."""
    session, logbook = actor.session, Logbook(actor.session)
    if not logbook.path:
        return
    logbook.note_models_commits()
    logbook.reflog_seen = None
    if last_reply is not None:
        if logbook.awaits_closing_words:
            logbook.closing_words, logbook.awaits_closing_words = _kept(session, last_reply), False
            verdict.notices.append(f"YOLO's report is in {logbook.path}")
        _note_replies(actor, [entry for entry in logbook.closed if entry.reply is None], last_reply)
    if not logbook.ending:
        logbook.left = _left_for_the_user(session)
        if not yolo.is_on(session):
            logbook.ending = f"{journal.local_time()}. .claude/{YOLO_FLAG} was deleted."
            news.tell(session, f"ended. .claude/{YOLO_FLAG} was deleted.")
    _save(session, logbook)


def _note_replies(actor: Actor, entries: list[Closed], last: str) -> None:
    """Each task gets what the model said from its closing until the next one's. The transcript may lack `last`."""
    if not entries:
        return
    entries = sorted(entries, key=lambda entry: entry.time)
    said: dict[str, list[str]] = {entry.id: [] for entry in entries}
    for message in transcripts.messages_backwards(actor.transcript):
        entry = next((entry for entry in reversed(entries) if entry.time <= message.time), None)
        if not entry:
            break
        if message.role == "assistant" and message.text.strip() != last.strip():
            said[entry.id].insert(0, message.text)
    said[entries[-1].id].append(last)
    for entry in entries:
        entry.reply = _kept(actor.session, "\n\n".join(said[entry.id]))


def _kept(session: Session, text: str) -> str:
    return clip(secrets.mask(text.strip(), session.project), MAX_REPLY)


def _left_for_the_user(session: Session) -> list[str]:
    ledger = Ledger.of(session.project)
    agenda = Agenda(ledger.store, session)
    own = set(agenda.own_tasks(ledger))
    left = agenda.left(ledger)
    lines = [f"Blocked: {task.text} ({task.blocked})" for task in left if task.blocked]
    lines += [f"Still open: {task.text}" for task in left if task in own and not task.blocked]
    mask = secrets.Masker(session.project).mask
    return [*map(mask, first_few(lines, MAX_LISTED)), *_not_committed(Ownership(session))]


def _not_committed(ownership: Ownership) -> list[str]:
    """Those that were kept out for what they are come first, with the reason."""
    changed = ownership.changed()
    reasons = ownership.private(changed)
    for path in ownership.changed_in_run([path for path in changed if path not in reasons]):
        if commits.has_new_url_password(ownership.checkout, path):
            reasons[path] = "a password in a URL"
    lines = {path: f"Not committed: `{os.path.relpath(path, ownership.checkout)}`" for path in changed}
    kept_out = [f"{line} ({reasons[path]})" for path, line in lines.items() if path in reasons]
    others = [line for path, line in lines.items() if path not in reasons]
    return first_few(kept_out, MAX_LISTED) + first_few(others, MAX_LISTED)


def _refusals(session: Session, logbook: Logbook) -> list[str]:
    return [
        f"{stop.rule.replace(guard_log.LAW_PREFIX, 'LAW ')}: `{clip(on_one_line(stop.command), 200)}`"
        for stop in guard_log.read(session.project)
        if stop.session == session.id and stop.verdict == "deny" and stop.time[:19] >= logbook.since[:19]
    ]


def _save(session: Session, logbook: Logbook) -> None:
    logbook.save()
    costs = _Costs(session, logbook)
    stall = yolo.Run(session).stall
    by_model = reflog.still_there(logbook.checkout, logbook.by_model)
    by_unity = reflog.still_there(logbook.checkout, [each for entry in logbook.closed for each in entry.commits])
    itself = f", of which the model made {len(by_model)} itself: {_short(by_model)}" if by_model else ""
    lines = [
        "# YOLO report",
        "",
        f"- Session: {session.id}",
        f"- Started: {logbook.started}",
        f"- Ended: {logbook.ending}" if logbook.ending else f"- Not ended yet, as of {journal.local_time()}. {stall}",
        f"- Tasks closed: {len(logbook.closed)}",
        f"- Commits: {len(by_unity) + len(by_model)}{itself}",
        f"- Cost: {costs.of_all()}",
    ]
    if logbook.left:
        lines += ["", "## Left for you", "", *(f"- {line}" for line in logbook.left)]
    if refusals := _refusals(session, logbook):
        lines += ["", "## Refused by the guard and the LAWs", ""]
        lines += [f"- {line}" for line in first_few(refusals, MAX_LISTED)]
    for entry in logbook.closed:
        made = [*(each for each in entry.by_model if each in by_model), *entry.commits]
        lines += _section(entry, made, costs, is_last=entry is logbook.closed[-1])
    if logbook.closing_words:
        lines += ["", "## Closing words", "", _quoted(logbook.closing_words)]
    files.write_atomic(logbook.path, secrets.mask("\n".join(lines), session.project) + "\n", mode=0o600)


def _short(commit_ids: list[str]) -> str:
    return ", ".join(each[:12] for each in commit_ids)


def _section(entry: Closed, made: list[str], costs: _Costs, *, is_last: bool) -> list[str]:
    commit = _short(made) or "none"
    lines = ["", f"## {entry.text}", "", f"- Task: {entry.id} ({entry.tier})", f"- Commit: {commit}"]
    if entry.not_committed:
        lines.append(f"- Not committed: {' '.join(entry.not_committed.split())}")
    lines += [f"- Cost: {costs.of_task(entry.text)}", *(f"- Note: {note}" for note in entry.notes if note)]
    if entry.reply:
        return [*lines, "", "Test plan, in the model's words after closing it:", "", _quoted(entry.reply)]
    return [*lines, "- Test plan: none was given" if is_last else "- Test plan: see the next task's"]


def _quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.splitlines())


def _dollars_so_far(session: Session) -> float:
    """The status line sees the running total. A headless client has none, and logs the total as it exits."""
    return max(logged_cost(session), float(session.read(METER).get("cost_usd") or 0))


class _Costs:
    """The client prices only a whole session, so a task's dollars are a share by tokens."""

    def __init__(self, session: Session, logbook: Logbook) -> None:
        self._usage = UsageReport({"": UsageHistory(session.project).summary_of(session.id, logbook.since)}, "task")
        self._dollars = _dollars_so_far(session) - logbook.dollars_before

    def of_all(self) -> str:
        return self._describe(self._usage.whole, "")

    def of_task(self, text: str) -> str:
        total = self._usage.rows.get(text[:MAX_TEXT])
        return self._describe(total, "~") if total else "none was counted under this task"

    def _describe(self, total: Total, about: str) -> str:
        tokens = f"{total.tokens:,} tokens in {total.requests:,} requests"
        if self._dollars <= 0:
            return tokens
        share = total.tokens / self._usage.whole.tokens if self._usage.whole.tokens else 1
        return f"{about}${self._dollars * share:.2f}, {tokens}"
