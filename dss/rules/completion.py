"""What may be typed at a place in a rule file that is still being written, and so need not parse."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from dss.errors import RuleFileError
from dss.rules.model import Input, RuleSet, Target
from dss.rules.parser import OPENERS, expected_after, parse_ruleset, scan
from dss.rules.spelling import KEYWORDS, format_name, format_value
from dss.rules.syntax import Token
from dss.rules.typecheck import STATUSES
from dss.text import NameIndex, clean

# How far above the place a statement may begin.
_STATEMENT_CHARACTERS = 50_000
_BODY = frozenset({"RULE", "IF", "ELSE", "TEST", "END"})


class Option(NamedTuple):
    """`text` is spelt and quoted as the file needs it. `kind` is input, target, label, status or keyword."""

    text: str
    kind: str
    detail: str = ""


class Completion(NamedTuple):
    """An option takes the place of the text from `start` to `end`."""

    start: int
    end: int
    options: list[Option]


def complete(text: str, place: int) -> Completion:
    if (word := _word_at(text, place)) is None:
        return Completion(place, place, [])
    start, end = word
    # No token spans two lines, so scanning can begin at any line.
    tokens = list(scan(text, text.rfind("\n", 0, max(start - _STATEMENT_CHARACTERS, 0)) + 1, start))
    statement = tokens[max((i for i, token in enumerate(tokens) if token.type in OPENERS), default=0) :]
    expected, declared = expected_after(statement), declarations(text)
    options = list(_words(statement, expected, declared)) if declared and "NAME" in expected else []
    keywords = sorted(expected & KEYWORDS - ({"TRUE"} if "STRING" in expected else set()))
    return Completion(start, end, options + [Option(keyword, "keyword") for keyword in keywords])


def _word_at(text: str, place: int) -> tuple[int, int] | None:
    """The word that is being typed, which may be empty or lack its closing quote. None in a comment or a number."""
    line_end = text.find("\n", place)
    reached = text.rfind("\n", 0, place) + 1
    for token in scan(text, reached, len(text) if line_end < 0 else line_end):
        if token.start >= place:
            break
        if token.text in ('"', "`"):
            return token.start, place
        if token.end >= place and (token.type in ("NAME", "STRING") or token.type in KEYWORDS):
            # The quote that closes it may be the opening of a later word.
            is_whole = token.text[0] not in '"`' or not text[token.end : token.end + 1].isalnum()
            return token.start, token.end if is_whole else place
        if token.end >= place and token.type in ("SCALAR", "TAG"):
            return None
        reached = token.end
    return None if "#" in text[reached:place] else (place, place)


def declarations(text: str) -> RuleSet | None:
    """The file without its rules, if that much is sound."""
    head = list(takewhile(lambda token: token.type not in _BODY, scan(text, 0, len(text))))
    try:
        return parse_ruleset(f"{text[: head[-1].end]}\nEND") if head else None
    except RuleFileError:
        return None


def _words(statement: Sequence[Token], expected: set[str], declared: RuleSet) -> Iterator[Option]:
    types = [token.type for token in statement]
    if types[0] in ("INPUT", "DECIDE") or types[-1] == "RULE":
        return
    if "STRING" in expected:
        subject = declared.target if types.count("EVIDENCE") else _compared(statement, declared)
        yield from (Option(format_value(label), "label") for label in (subject.labels if subject else ()))
    elif types[-1] in ("THEN", "ELSE", "EXPECT"):
        yield Option(format_name(declared.target.name), "target")
        yield from (Option(status, "status") for status in STATUSES if types[-1] == "EXPECT")
    else:
        yield from (Option(format_name(each.name), "input", each.kind.lower()) for each in declared.inputs)


def _compared(statement: Sequence[Token], declared: RuleSet) -> Input | Target | None:
    """Whose value comes next: the name before the last `=`, `!=` or IN."""
    tokens = [token for token in statement if token.type != "NOT"]
    at = max(
        (i for i, token in enumerate(tokens) if token.type in ("EQUALS", "UNEQUAL", "IN", "LESS", "GREATER")), default=0
    )
    if at < 2:
        return None
    if tokens[at - 2].type in ("THEN", "ELSE", "EXPECT"):
        return declared.target
    inputs = {format_name(each.name).strip("`"): each for each in declared.inputs}
    return inputs.get(NameIndex(inputs).find(clean(tokens[at - 1].text.strip("`"))) or "")
