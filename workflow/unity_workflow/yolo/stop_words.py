"""Whether the user, in their own words, told the model to stop."""

import re

# What the user shows rather than says. The client wraps a long paste in a tag; a short one arrives unmarked.
_SHOWN = r"""(?smx)
    <pasted_content\b .*? (?: </pasted_content [^>]{0,80} > | \Z )
  | ``` .*? (?: ``` | \Z )
  | ` [^`\n]* `
  | " [^"\n]* "
  | (?<!\w) ' [^'\n]* ' (?!\w)
  | \u201c [^\u201c\u201d\n]* \u201d
  | ^ [ \t]* > [^\n]*
  | ^ [^\w\n]{0,4} (?: (?: error | warning | warn | info | debug | fatal ) [:\]] | \d\d+[-:]\d\d ) [^\n]*
"""
_WORD = r"(?<![\w./-])(?:(a|an|the|each|every|its|my|our) )?(stop|wait|don'?t|do not)(?![\w(/]|[-.]\w)"
# These tell the model to go on, or to do more.
_GO_ON = r"""(?x)
    \b (?: don'?t | do\ not | never | no\ need\ to ) (?: \ ever | \ you )? \s+ (?:
        stop | wait | pause | give\ up | hold\ back | forget | miss | skip | omit | overlook | neglect | leave\ out
      | worry | hesitate | bother | mind | ask | be\ (?: afraid | shy )
    ) \b
  | \b can(?: '?t | not ) \  wait \b
"""
# After its subject, "don't" states a fact: "I don't know", "the tests don't pass". "I don't want" is an order, though.
_STATEMENT = r"""(?x)
    \b (?: i | we | they | you | these | those | that | which | who | why | if | tests
        | (?: the | my | our | these | those | some | both ) (?: \ [\w./-]+ ){0,2}? \ [\w./-]*s
    ) (?: \ (?: really | just | still | also ) )? \  (?: don'?t | do\ not ) \b (?! \ want )
"""
# The lines right below a colon are most often a short paste. There a stop word counts only at the start of a line.
_INTRODUCED = r"(?<=:\n)(?:[^\n]+\n?)+"
_OPENING = r"(?m)^[^\w\n]*(?:please )?(do not|\S+)"
_QUICK = ("stop", "wait", "don", "do not")


def stop_word(prompt: str) -> str:
    """The word, or "". After an article it is a noun, as in "add a stop button"; a command's arguments are a task."""
    text = prompt.strip().lower().replace("\u2019", "'").replace("\r\n", "\n")
    if not any(word in text for word in _QUICK) or re.match(r"/[\w:-]+(\s|$)", text):
        return ""
    # A prompt that is nothing but the quoted word is still the user's own.
    own = re.sub(_SHOWN, " ", text) if len(text.split()) > 1 else text
    own = re.sub(_STATEMENT, " ", re.sub(_GO_ON, " ", own))
    own = re.sub(_INTRODUCED, _openings, own)
    for article, word in re.findall(_WORD, own):
        if not article or word.startswith("do"):
            return str(word)
    return ""


def _openings(lines: re.Match[str]) -> str:
    return "\n".join(re.findall(_OPENING, lines[0])) + "\n"
