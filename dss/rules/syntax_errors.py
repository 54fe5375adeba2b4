"""Says in the writer's own terms why a file does not parse, and what they probably meant."""

import re
import unicodedata
from collections import deque
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from itertools import chain

from dss.rules.mistakes import Mistake, brief
from dss.rules.spelling import KEYWORDS, format_name, format_value
from dss.rules.syntax import Token, after_end
from dss.text import nearest

_STATEMENTS = {"RULESET", "INPUT", "DECIDE", "RULE", "IF", "ELSE", "TEST", "END", "$END"}
_COMPARISONS = {"EQUALS", "UNEQUAL", "LESS", "GREATER"}
_CONSTANTS = {"NAME", "SCALAR", "STRING", "TRUE"}
_TYPES = {"NUMBER", "INTEGER", "DATE", "DATETIME", "TEXT", "LBRACE"}
_NOUNS = _TYPES - {"LBRACE"} | {"RULE", "TEST", "INPUT", "COST", "DEFAULT", "END"}

# Tokens that may come next, in words. The first entry that fits takes its tokens away from the later ones.
_GROUPS = [
    (_CONSTANTS - {"STRING"} | {"NOT", "LPAR"}, "a condition"),
    (_COMPARISONS | {"IN", "NOT", "IS"}, "a comparison (=, !=, <, <=, >, >=, IN or IS MISSING)"),
    (_TYPES, "a type (NUMBER, INTEGER, DATE, DATETIME, TEXT or a set of labels)"),
    (_CONSTANTS, "a value"),
    ({"NAME"}, "a name"),
    ({"STRING"}, "text in double quotes"),
    ({"SCALAR"}, "a number"),
    ({"LESS"}, '"<" or "<="'),
    ({"TAG"}, "a tag"),
    *(({keyword}, keyword) for keyword in sorted(KEYWORDS - _STATEMENTS)),
    *(({name}, f'"{sign}"') for name, sign in {"EQUALS": "=", "COLON": ":", "COMMA": ",", "DOTS": ".."}.items()),
    *(({name}, f'"{sign}"') for name, sign in {"LPAR": "(", "RPAR": ")", "LBRACE": "{", "RBRACE": "}"}.items()),
    ({"ELLIPSIS"}, '"..."'),
    (_STATEMENTS, "a new statement"),
    ({"IF"}, "IF"),
]

_SIGNS = {
    "===": "=",
    "==": "=",
    ":=": "=",
    "!==": "!=",
    "<>": "!=",
    "≠": "!=",
    "=<": "<=",
    "≤": "<=",
    "< =": "<=",
    "≥": ">=",
    "> =": ">=",
    "&&": "AND",
    "&": "AND",
    "∧": "AND",
    "||": "OR",
    "|": "OR",
    "∨": "OR",
    "¬": "NOT",
    "->": "THEN",
    "→": "THEN",
    "⇒": "THEN",
    "…": "...",
    "−": "-",
    "–": "-",
    "//": "#",
    "/*": "#",
    "--": "#",
}
_TYPE_WORDS = {
    **dict.fromkeys(["int", "long"], "INTEGER"),
    **dict.fromkeys(["float", "real", "double", "decimal", "numeric"], "NUMBER"),
    **dict.fromkeys(["str", "string", "varchar"], "TEXT"),
    **dict.fromkeys(["bool", "boolean"], '{"yes", "no"}'),
    **dict.fromkeys(["time", "timestamp"], "DATETIME"),
}
_RULE = 'IF age < 18 THEN offer = "decline"'
_SHAPES = {
    "RULESET": 'RULESET "Loan pre-check"',
    "INPUT": 'INPUT age: INTEGER 0..120, or INPUT housing: {"own", "rent"}',
    "DECIDE": 'DECIDE offer: {"approve", "decline"}',
    "RULE": f"RULE minors: {_RULE}",
    "ELSE": 'ELSE offer = "refer"',
    "TEST": 'TEST "a minor": GIVEN age = 17, housing = "own" EXPECT offer = "decline"',
    "EVIDENCE": 'EVIDENCE {"approve": 412, "decline": 9.5} @3fa2c1',
}
_WINDOW = 80


@dataclass
class _Site:
    """The token that does not fit, the two before it, the rest of its line on each side, and what would fit."""

    token: Token
    last: Token
    earlier: Token
    clause: str
    left: str
    right: str
    expected: Set[str]


def explain(text: str, token: Token, before: Iterable[Token], expected: Set[str]) -> Mistake:
    """`before` holds the tokens from the start of the statement."""
    recent = deque([Token("", "", 0)] * 2, maxlen=2)
    clause = ""
    for earlier in before:
        recent.append(earlier)
        if earlier.type in {*_SHAPES, "IF", "THEN"}:
            clause = earlier.type
    if token.type == "STRAY":
        token = _first_stray(token)
    left = text[max(0, token.start - _WINDOW) : token.start].rpartition("\n")[2]
    right = text[token.start : token.start + _WINDOW].partition("\n")[0]
    site = _Site(token, recent[1], recent[0], clause, left, right, expected)
    if site.last.type == "END":
        return after_end(token.start)
    # Before it notices the error, the parser may have closed a list of ANDs that could have gone on.
    wanted = _in_words(expected | {"AND"} if "OR" in expected else expected)
    if token.type == "$END" and not _lacks_target(site):
        hint = "If it was cut off, copy it again. If not, finish this statement."
        return Mistake(token.start, "syntax", f"the file ends where {wanted} should follow", hint)
    if found := next(chain(_reserved_words(site), _quotes(site), _signs(site)), None):
        return found
    hint = next(_hints(site), None) or f"Write it as in {_SHAPES.get(clause, _RULE)}."
    return Mistake(token.start, "syntax", f"expected {wanted}, but found {_shown(token)}", hint)


def _first_stray(word: Token) -> Token:
    """The character that keeps a word from being an identifier."""
    index = next((i for i, char in enumerate(word.text) if not (f"a{char}" if i else char).isidentifier()), 0)
    return Token(word.type, word.text[index], word.start + index)


def _shown(token: Token) -> str:
    if token.type == "$END":
        return "the end of the file"
    if (token.type == "STRAY" and not token.text.isascii()) or (not token.text.isprintable() and len(token.text) == 1):
        return f"U+{ord(token.text):04X} {unicodedata.name(token.text, '')}".strip()
    return brief(token.text) if token.type in KEYWORDS | _CONSTANTS else f'"{brief(token.text)}"'


def _in_words(expected: Set[str]) -> str:
    left = set(expected)
    phrases = []
    for tokens, phrase in _GROUPS:
        if tokens <= left:
            left -= tokens
            phrases.append(phrase)
    return " or ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


def _lacks_target(site: _Site) -> bool:
    """As in `THEN approve` or `ELSE "refer"`."""
    if site.last.type in ("THEN", "ELSE"):
        return site.token.type in ("STRING", "SCALAR") and "=" not in site.right
    return site.earlier.type in ("THEN", "ELSE") and site.token.type in _STATEMENTS | {"BECAUSE"}


def _reserved_words(site: _Site) -> Iterator[Mistake]:
    token = site.token
    if site.last.type in ("NOT", "TRUE") and token.type in _COMPARISONS and site.earlier.type in ("IF", "AND", "OR"):
        token = site.last
        hint = f"To use it as a name, write `{token.text}`."
    elif token.type not in KEYWORDS or "NAME" not in site.expected:
        return
    elif "STRING" in site.expected:
        # An upper-case keyword, or one that begins a line, is more likely to follow a value that was left out.
        if token.type == "MISSING" or token.text.isupper() or not site.left.strip():
            return
        hint = f'To use it as a label, write "{token.text}".'
    elif re.match(r"\w+\s*([:=<>!]|(?i:in|is|not)\b)", site.right):
        hint = f"To use it as a name, write `{token.text}`."
    else:
        return
    yield Mistake(token.start, "reserved-word", f"{token.text} is a keyword", hint)


def _quotes(site: _Site) -> Iterator[Mistake]:
    mark, start = site.token.text, site.token.start
    if site.token.type != "STRAY":
        return
    if mark in '"`':
        message = f"this {'quote' if mark != '`' else 'backtick'} is not closed on its line"
        yield Mistake(start, "syntax", message, f"Add the closing {mark}. A line break inside is written \\n.")
    elif mark in "“”„‘’‚«»'´" and not site.left[-1:].isalnum():
        inside = re.match(r".([^“”„‘’«»'´\"]*)", site.right)
        word = inside[1] if inside else ""
        name = "NAME" in site.expected and "STRING" not in site.expected
        message = "single quotes are not used in rules" if mark == "'" else "curly quotes are not used in rules"
        hint = f"Write {format_name(word)}." if name else f"Use straight double quotes: {format_value(word)}."
        yield Mistake(start, "syntax", message, hint)


def _signs(site: _Site) -> Iterator[Mistake]:
    """Operators from other languages, whose first half may have been read already."""
    signs = {**_SIGNS, "=>": "THEN" if "THEN" in site.expected else ">=", "!": "NOT"}
    for typed, meant in signs.items():
        for read in range(len(typed)):
            if site.left.endswith(typed[:read]) and site.right.startswith(typed[read:]):
                if (typed == "!" and site.token.type != "STRAY") or (typed == "–" and site.left[-1:].isalnum()):
                    continue
                yield Mistake(
                    site.token.start - read, "syntax", f"{typed} is not used in rules", f"Write {meant} instead."
                )


def _hints(site: _Site) -> Iterator[str]:
    """Next steps, the likeliest first."""
    if _lacks_target(site):
        yield 'Name what is decided and its outcome, as in offer = "decline".'
    if site.last.type in ("AND", "OR") and site.token.type in _COMPARISONS | {"STRING"} and not _compared(site):
        yield 'Name the input in each condition, or write IN ("own", "rent") or 18 <= age < 65.'
    if site.token.text in (";", ".") and "$END" in site.expected and not site.right[1:].strip():
        yield "Take it away: a statement needs no mark at its end."
    yield from _number_hints(site)
    yield from _word_hints(site)
    yield from _spelling_hints(site)
    yield from _structure_hints(site)


def _compared(site: _Site) -> bool:
    """Whether the token is a name in the wrong quotes."""
    return site.token.type == "STRING" and site.right[len(site.token.text) :].lstrip().startswith(tuple("=!<>"))


def _number_hints(site: _Site) -> Iterator[str]:
    line, here = site.left + site.right, len(site.left)
    for pattern, hint in (
        (r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}", "Write a date as year-month-day, as in 2024-03-31."),
        (r"\d([,_' ]\d{3})+\b", "Write a number with no separator between its thousands, as in 2500."),
        (r"\d,\d", "Write a decimal with a point, as in 2.5."),
        (r"\d ?%|[$€£¥₫] ?\d|\d ?[$€£¥₫]", "Write the number alone, with no unit."),
        (r"[<>]=? *-?[\d.]+[kKmM]\b", "Write the number in full, as in 50000."),
        (r"[<>=] *- +\d", "Write the minus sign straight before its number, as in -5."),
        (r"\d\.(?![.\d])", "Write a digit after the point, or take the point away."),
    ):
        if any(match.start() < here + 1 <= match.end() + 1 for match in re.finditer(pattern, line)):
            yield hint
    if site.last.type == "SCALAR" and site.clause == "INPUT" and "DOTS" in site.expected:
        yield "Write a range with two points, as in 0..120."


def _word_hints(site: _Site) -> Iterator[str]:
    word = site.token.text.lower()
    if site.token.type == "MISSING" or (site.last.type == "IS" and word in ("null", "none", "empty", "unknown")):
        yield "To test for an unknown, write IS MISSING or IS NOT MISSING after the input. In a TEST, leave it out."
    if site.expected >= _TYPES and word in _TYPE_WORDS:
        yield f"Write {_TYPE_WORDS[word]}."
    if word == "between" or (word == ".." and site.clause == "IF"):
        yield "Write a range as in 18 <= age <= 65."
    if word in ("contains", "like", "matches", "startswith", "endswith") and site.expected >= _COMPARISONS:
        yield "Text is only compared whole: use =, != or IN (...), or send the match as an input of its own."
    if word in ("otherwise", "when") and "IF" in site.expected:
        yield f"Write {'IF' if word == 'when' else 'ELSE'}."
    if word in ("elif", "elseif", "elsif") or (site.last.type == "ELSE" and word == "if"):
        yield "Write IF alone: a rule is tried only if none above it holds."
    if site.last.text.lower() == "false" and site.expected >= _COMPARISONS:
        yield "To switch a rule off, put # before each of its lines."
    if site.token.type == "NAME" and (keyword := nearest(word, site.expected & KEYWORDS, 0.74)):
        yield f"Did you mean {keyword}?"


def _spelling_hints(site: _Site) -> Iterator[str]:
    token, last = site.token, site.last
    touching = last.end == token.start
    starts_outcome = "THEN" in site.expected and re.match(r"(`[^`]*`|[\w]+)\s*=(?!=)", site.right)
    if starts_outcome and not touching:
        yield "Put THEN before the outcome, or AND before another condition."
    if "THEN" in site.expected and re.match(r"(`[^`]*`|\w+)\s*([<>!]|(?i:in|is|not)\b)", site.right):
        yield "Join conditions with AND or OR."
    sign = re.match(r"[*/^%+]|-[\s\d]", site.right) and not (touching and site.right[0] in "-/")
    if sign and last.type in ("NAME", "SCALAR", "RPAR") and site.clause in ("IF", "THEN"):
        yield "There is no arithmetic: write a constant, or send the derived value as an input of its own."
    if token.type == "LPAR" and last.type == "NAME" and site.expected >= _COMPARISONS:
        yield "There are no functions: send the derived value as an input of its own."
    if last.type in ("NAME", "SCALAR") and last.text[0] != "`" and site.left.strip():
        # A keyword in lower case is likely part of a phrase, as in `start date`.
        is_word = token.type in ("NAME", "SCALAR") or (token.type in _NOUNS and not token.text.isupper())
        is_name = bool(site.expected & {"EQUALS", "COLON"}) and site.clause != "EVIDENCE"
        in_one_word = touching and token.type in ("STRAY", "NAME", "SCALAR") and token.text not in ";]"
        spaced = is_word and (last.type == "NAME" or is_name)
        if (in_one_word or spaced) and not (site.clause == "INPUT" and site.expected >= _TYPES):
            stop = r"\s+(?i:and|or|then|because|evidence|expect|fixed|in|is|not)\b|[,:=<>!(){}#]"
            phrase = (site.left[last.start - token.start :] + re.split(stop, site.right)[0]).strip()
            if is_name:
                yield f"A name with spaces or signs goes in backticks: {format_name(phrase)}."
            else:
                yield f"A label with spaces or signs goes in double quotes: {format_value(phrase)}."
        elif token.type == "NAME":
            yield "Write the number alone, with no unit."
    if token.type == "STRAY" and token.text.isprintable() and "NAME" in site.expected and re.search(r"\w$", site.left):
        yield "A name with signs goes in backticks, and a label with signs in double quotes."
    if token.type in ("STRING", "SCALAR") and "NAME" in site.expected:
        word = token.text.strip('"')
        yield f"A name is a bare word, or goes in backticks: {brief(format_name(word))}."
    if site.expected == {"STRING"}:
        yield f"Put it in double quotes: {format_value(site.right.strip())}."


def _structure_hints(site: _Site) -> Iterator[str]:
    token, expected = site.token, site.expected
    if token.type == "STRAY" and not token.text.isprintable():
        yield "Delete this character, which your editor may not show."
    if "COMMA" in expected and token.type in _CONSTANTS:
        yield "Put a comma between the items."
    if site.last.type == "IN":
        yield 'Put the values in round brackets, as in IN ("own", "rent").'
    if site.last.type == "IS" or site.earlier.type == "IS":
        yield "IS goes only with MISSING. To compare with a value, write = or !=."
    if expected == {"LESS"} or ("THEN" in expected and token.type in ("LESS", "GREATER")):
        yield "Put the input first, as in age > 18, or write a range from low to high, as in 18 <= age < 65."
    if site.clause == "IF" and expected >= _COMPARISONS and token.type in ("AND", "OR", "THEN", "RPAR"):
        yield 'Compare each input with a value, as in flagged = "yes". For several values, use IN ("a", "b").'
    if site.clause == "THEN" and token.type in ("AND", "COMMA"):
        yield "A rule has one outcome. To decide something else as well, give that a file of its own."
    if site.clause == "TEST" and token.type in {"AND"} | _COMPARISONS:
        yield "A test gives each input one value with =, and has commas between them."
    if "RPAR" in expected and token.type == "THEN":
        yield "Close the bracket before THEN."
    if "THEN" in expected and token.type == "RPAR":
        yield "This bracket closes nothing: take it away, or open it."
    if "THEN" in expected and token.type == "COMMA":
        yield "Join conditions with AND or OR."
    if token.type == "RBRACE" and site.last.type == "LBRACE":
        yield "Give the set at least one label."
    if not site.clause and token.type != "STRAY":
        yield f"A rule file holds rules such as {_RULE}. Put # before a comment."
