"""Templates, and the pages that hold them. Only a page's own style and script may run, whatever a task holds."""

import base64
import hashlib
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from unity_board import usage
from unity_board.sessions import address
from unity_core.claude.markup import without_escape_codes
from unity_core.clients import title_of_other
from unity_core.wording import counted
from unity_workflow.usage import percent, warmth
from unity_workflow.usage.figures import cost_text, dollars, short_count

PAGE = Path(__file__).with_name("page")
CLOSED = "default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'"


def local_time(stamp: str | float | None) -> str:
    try:
        moment = datetime.fromtimestamp(stamp) if isinstance(stamp, float) else datetime.fromisoformat(stamp or "")
        moment = moment.astimezone()
    except (TypeError, ValueError, OverflowError, OSError):
        return ""
    return f"{moment.day} {moment:%b, %H:%M}"


def day_name(day: str) -> str:
    parsed = datetime.fromisoformat(day)
    return f"{parsed.day} {parsed:%b}"


def checkout_name(folder: str, root: str) -> str:
    if folder == root:
        return "the main checkout"
    return str(Path(folder).relative_to(root)) if Path(folder).is_relative_to(root) else folder


templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(PAGE), autoescape=True, trim_blocks=True, lstrip_blocks=True, auto_reload=False
)
templates.globals |= {"address": address, "series": usage.SERIES}
templates.filters |= {
    "short": short_count,
    "dollars": dollars,
    "cost": cost_text,
    "percent": percent,
    "warmth": warmth,
    "time": local_time,
    "day": day_name,
    "counted": counted,
    "checkout": checkout_name,
    "other_client": title_of_other,
    "plain": without_escape_codes,
}


@dataclass
class Page:
    html: str
    policy: str


def render(template: str, /, **context: Any) -> Markup:
    html = templates.get_template(f"{template}.html").render(context)
    return Markup(html.encode("utf-8", "replace").decode())  # A transcript may hold half a surrogate pair.


def live_page(*, can_act: bool) -> Page:
    """It holds nothing of the project, since it is served before the token is known."""
    scripts = ["view.js", "ask.js", "live.js"]
    if can_act:
        scripts += ["drafts.js", "actions.js"]
    return _board_page(scripts, "connect-src 'self'; frame-src 'self'", can_act=can_act, parts={})


def exported_page(name: str, parts: dict[str, Markup], details: dict[str, Markup]) -> Page:
    """It has no script that could ask or act, and its policy would allow none to."""
    now = local_time(datetime.now().isoformat())
    shown = {"title": f"{name} \N{MIDDLE DOT} Unity", "exported": now, "parts": parts, "details": details}
    return _board_page(["view.js", "export.js"], "connect-src 'none'", **shown)


def terminal_page() -> Page:
    script = _joined(["ask.js", "terminal.js"])
    policy = f"{CLOSED}; style-src 'self' 'unsafe-inline'; script-src 'self' {_hash(script)}; connect-src 'self'"
    return Page(render("terminal", script=script), policy)


def _board_page(scripts: list[str], reach: str, **context: Any) -> Page:
    style, script = _joined(["layout.css", "sessions.css", "sections.css", "forms.css"]), _joined(scripts)
    policy = f"{CLOSED}; style-src {_hash(style)}; script-src {_hash(script)}; {reach}"
    return Page(render("page", policy=policy, style=style, script=script, **context), policy)


def _joined(names: list[str]) -> Markup:
    return Markup("\n".join((PAGE / name).read_text("utf-8") for name in names))


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
