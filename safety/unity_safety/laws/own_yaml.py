"""Turning the file of one own LAW into that LAW, or into a message that names the line."""

import difflib
import re
from collections.abc import Callable
from typing import TypeVar

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.reader import ReaderError

from unity_core.errors import UnityError
from unity_core.project import OWN_LAWS
from unity_safety.laws import ENFORCE, MODES, Law, own_patterns
from unity_safety.laws.terms import MAX_BYTES, Terms

FIELDS = (
    *("rule", "edits", "only", "adds", "removes", "runs", "commits", "message", "tools", "branches"),
    *("check", "instead", "default"),
)
MAX_RULE = 500
MAX_BRACKETS = 2000
QUOTE = "Put the value in single quotes."
_CURLY_QUOTES = ("\u2018", "\u201c")
_RANGES = r"(\S-\S|\\\w+-\\\w+)+"
_SLIPS = (
    (b"```", "Remove the lines with ```."),
    (b"<<<<<<<", "Resolve the merge conflict."),
    (b"\t", "Use spaces, not tabs."),
    (b"\xc2\xa0", "It has non-breaking spaces, as text from a web page may. Retype them."),
)

Value = TypeVar("Value")


def parse(file_name: str, source: bytes) -> Law:
    """Raises UnityError."""
    file = f".claude/{OWN_LAWS}/{file_name}"
    name = "-".join(re.sub(r"(?i)\.ya?ml(\.txt)?$", "", file_name).lower().split())
    if not re.fullmatch(r"[^\W_][\w.-]{0,63}", name):
        raise UnityError(f"{file}: a LAW's name is up to 64 letters, digits and dashes, as in no-print.")
    form = _Form(file, source)
    terms = Terms(file)
    terms.edits = form.all_of("edits", own_patterns.for_paths)
    terms.only = form.all_of("only", own_patterns.for_changes)
    terms.adds = form.each("adds", own_patterns.for_text)
    terms.removes = form.each("removes", own_patterns.for_text)
    terms.runs = form.all_of("runs", own_patterns.for_command)
    terms.commits = form.all_of("commits", own_patterns.for_paths)
    terms.message = form.each("message", own_patterns.for_text)
    terms.tools = form.all_of("tools", own_patterns.for_tools)
    terms.branches = form.all_of("branches", own_patterns.for_branches)
    terms.check = form.one("check", str.strip)
    terms.instead = form.one("instead", _one_line)
    _require_sense(form, terms)
    if not (rule := form.one("rule", _rule)):
        raise UnityError(f"{file}, line 1: `rule` is missing. It says in one sentence what the model must do.")
    return Law(name, rule, form.one("default", _mode) or ENFORCE, terms)


def _require_sense(form: "_Form", terms: Terms) -> None:
    for field, patterns in (("edits", terms.edits), ("commits", terms.commits)):
        if patterns and all(pattern.excludes for pattern in patterns):
            raise form.wrong(field, "only leaves paths out. Start the list with '**' to cover all others.")
    if terms.runs and all(command.excludes for command in terms.runs):
        raise form.wrong("runs", "only leaves commands out. List first what must not run.")
    if terms.tools and terms.tools[0].startswith("!"):
        raise form.wrong("tools", "starts by leaving a tool out. List first what must not be called.")
    if terms.only and not terms.is_about_files:
        raise form.wrong("only", "narrows `edits`, which is missing. For every file, add:  edits: '**'")
    other = next((field for field in ("runs", "commits", "message", "tools") if getattr(terms, field)), "")
    if terms.is_about_text and other and not terms.edits:
        field, verb = ("adds", "added to") if terms.adds else ("removes", "removed from")
        raise form.wrong(field, f"is about text {verb} files, so beside `{other}` it needs `edits`, such as '**'.")


class _Form:
    """The fields as YAML's nodes, which know their lines and leave every value a text."""

    def __init__(self, file: str, source: bytes) -> None:
        self.file = file
        self.nodes: dict[str, Node] = {}
        self.lines: dict[str, int] = {}
        self._text_lines = source.decode("utf-8-sig", "replace").splitlines()
        top = self._compose(source)
        if top is not None and not isinstance(top, MappingNode):
            raise self._at(top.start_mark.line, "a LAW is lines of `field: value`, with a space after the colon.")
        for key, node in top.value if top else ():
            field = key.value.strip().lower() if isinstance(key, ScalarNode) else ""
            if field not in FIELDS:
                near = difflib.get_close_matches(field[:100], FIELDS, 1)
                hint = f"Did you mean `{near[0]}`?" if near else f"The fields are {', '.join(FIELDS)}."
                raise self._at(key.start_mark.line, f"`{field[:100]}` is not a field. {hint}")
            if field in self.nodes:
                raise self._at(key.start_mark.line, f"`{field}` is there twice. Give it once, with a list if need be.")
            self.nodes[field], self.lines[field] = node, key.start_mark.line

    def _compose(self, source: bytes) -> Node | None:
        if len(source) > MAX_BYTES or source.count(b"[") + source.count(b"{") > MAX_BRACKETS:
            raise UnityError(f"{self.file} is past the limit of {MAX_BYTES >> 10} KB and {MAX_BRACKETS} brackets.")
        try:
            documents = list(YAML(typ="base", pure=True).compose_all(source))
        except MarkedYAMLError as error:
            # An unclosed quote or bracket is noticed only further down, and its start is the place to look at.
            unclosed = re.search("quoted|flow|simple key", error.context or "")
            mark = error.context_mark if unclosed else error.problem_mark
            hint = next((hint for sign, hint in _SLIPS if sign in source), f"A value with signs in it? {QUOTE}")
            raise self._at(mark.line, f"this is not valid YAML ({error.problem[:100]}). {hint}") from None
        except ReaderError as error:
            raise self._at(source[: error.position].count(b"\n"), "this is not plain text. Save it as UTF-8.") from None
        except (RecursionError, ValueError, AssertionError):
            raise self._at(0, "this cannot be read as YAML.") from None
        filled: list[Node] = [document for document in documents if document.value]
        if len(filled) > 1:
            raise self._at(filled[1].start_mark.line, "a second LAW needs a file of its own.")
        return filled[0] if filled else None

    def one(self, field: str, convert: Callable[[str], str]) -> str:
        if isinstance(self.nodes.get(field), SequenceNode):
            raise self.wrong(field, f"takes one value, not a list. {QUOTE}")
        return "".join(self.each(field, convert))

    def all_of(self, field: str, convert: Callable[[str], list[Value]]) -> list[Value]:
        return [value for values in self.each(field, convert) for value in values]

    def each(self, field: str, convert: Callable[[str], Value]) -> list[Value]:
        """`convert` raises ValueError, with words that follow the field's name."""
        if (node := self.nodes.get(field)) is None:
            return []
        is_list = isinstance(node, SequenceNode) and node.value
        if field in ("adds", "removes", "message") and _is_character_class(node):
            raise self.wrong(field, f"is read as a list, since it starts with [. {QUOTE}")
        converted = []
        for member in node.value if is_list else [node]:
            try:
                if self._is_cut_by_hash(member):
                    raise ValueError(f"ends at its #, which starts a comment. {QUOTE}")
                converted.append(convert(_text(member, is_prose=field in ("rule", "instead"))))
            except ValueError as error:
                raise self._at(member.start_mark.line if is_list else self.lines[field], f"`{field}` {error}") from None
        return converted

    def _is_cut_by_hash(self, node: Node) -> bool:
        """As in `rule: Never cite #12`. After the # of a real comment, people put a space."""
        end = node.end_mark
        rest = "".join(self._text_lines[end.line : end.line + 1])[end.column :]
        return isinstance(node, ScalarNode) and not node.style and bool(node.value and re.match(r" #[^\s#]", rest))

    def wrong(self, field: str, problem: str) -> UnityError:
        return self._at(self.lines[field], f"`{field}` {problem}")

    def _at(self, index: int, problem: str) -> UnityError:
        return UnityError(f"{self.file}, line {index + 1}: {problem}")


def _text(node: Node, is_prose: bool) -> str:
    """YAML reads some values as something else than was meant, and says nothing."""
    if not isinstance(node, ScalarNode) or not str(node.tag).startswith("tag:") or node.anchor:
        raise ValueError(f"is not read as text here. {QUOTE}")
    text: str = node.value.strip("\n")
    if not text.strip():
        raise ValueError("is empty. Give it a value, in single quotes if that starts with #, or remove the line.")
    if re.search(r"[\x00-\x08\x0b-\x1f\ud800-\udfff]", text):
        raise ValueError(f"holds a control character, as \\b is in double quotes. {QUOTE}")
    if text.startswith(_CURLY_QUOTES) and not node.style and not is_prose:
        raise ValueError("is in curly quotes, which count as letters. Use straight ones: '...'.")
    return text


def _is_character_class(node: Node) -> bool:
    """As in `adds: [0-9]`."""
    if not isinstance(node, SequenceNode) or not node.flow_style or len(node.value) != 1:
        return False
    only = node.value[0]
    return isinstance(only, ScalarNode) and not only.style and bool(re.fullmatch(_RANGES, only.value))


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _rule(text: str) -> str:
    rule = _one_line(text)
    if len(rule) > MAX_RULE:
        raise ValueError(f"is longer than {MAX_RULE} characters, and every session reads it. Move detail to `instead`.")
    return rule


def _mode(text: str) -> str:
    if (mode := text.strip().lower()) not in MODES:
        raise ValueError(f"must be one of {', '.join(MODES)}, not {text[:100]!r}.")
    return mode
