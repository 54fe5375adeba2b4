"""From text to a type-checked rule set. This is the only module that knows Lark."""

import hashlib
import os
import pkgutil
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import lark
import platformdirs

from dss.errors import DssError
from dss.files import replacing
from dss.rules.assembly import Assembly
from dss.rules.comments import Comments
from dss.rules.limits import MAX_INPUTS, MAX_NESTING, MAX_RULES, MAX_TESTS
from dss.rules.mistakes import Mistake, refusal
from dss.rules.model import RuleSet
from dss.rules.source import normalise_source
from dss.rules.spelling import KEYWORDS
from dss.rules.syntax import Reductions, Token, after_end, too_deep

_GRAMMAR = ("dss_grammar", "rules.lark")
OPENERS = frozenset({"RULESET", "INPUT", "DECIDE", "RULE", "IF", "ELSE", "TEST", "END"})
_WATCHED = OPENERS | {"COMMENT", "LPAR", "NOT"}
# A level of nesting holds at most `any OR all AND (` on the parser's stack.
_DEEPEST_STACK = 5 * MAX_NESTING + 20
_COUNTED = {"THEN": (MAX_RULES, "rules"), "INPUT": (MAX_INPUTS, "inputs"), "TEST": (MAX_TESTS, "tests")}


def parse_ruleset(text: str, source: str | None = None) -> RuleSet:
    """Raises RuleFileError with the first syntax error, or else with every type error."""
    text = normalise_source(text, source)
    language = _language()
    comments = Comments(text, language.scan)
    assembly = Assembly(comments, source)
    try:
        _check_counts(text, language)
        _read(text, language, comments, assembly)
        return assembly.finish()
    except* Mistake as group:
        mistakes = [mistake for mistake in group.exceptions if isinstance(mistake, Mistake)]
    raise refusal(mistakes, text, source)


def scan(text: str, start: int, end: int) -> Iterator[Token]:
    """The tokens of any text, without its comments."""
    return _language().scan(text, start, end)


def token_patterns() -> Mapping[str, str]:
    return _language().patterns


def expected_after(tokens: Iterable[Token]) -> set[str]:
    """The types of token that may come next: none if these already hold a mistake."""
    parser = _language().parser.parse_interactive("")
    feed: Any = parser.parser_state.feed_token
    try:
        for token in tokens:
            feed(token)
        return set(parser.accepts())  # type: ignore[no-untyped-call]
    except lark.UnexpectedToken, Mistake:
        return set()


class _Language:
    """Lark's parser, and a scanner made of the grammar's terminals that does far less for each than Lark's lexer."""

    def __init__(self) -> None:
        self.parser = _load_parser()
        self.patterns = {terminal.name: terminal.pattern.to_regexp() for terminal in self.parser.terminals}
        del self.patterns["SPACE"]
        # Keywords are scanned as names. The longest pattern goes first, so that `...` is not read as `..`.
        names = sorted(self.patterns.keys() - KEYWORDS, key=lambda name: (-len(self.patterns[name]), name))
        choices = "|".join(f"(?P<{name}>{self.patterns[name]})" for name in names)
        self.lexemes = re.compile(rf"\s*+(?:{choices}|(?P<STRAY>.)|\Z)").finditer

    def scan(self, text: str, start: int, end: int) -> Iterator[Token]:
        for match in self.lexemes(text, start, end):
            if (terminal := match.lastgroup) and terminal != "COMMENT":
                yield Token(_type_of(terminal, match[terminal]), match[terminal], match.start(terminal))


_language = cache(_Language)


def _type_of(terminal: str, lexeme: str) -> str:
    if terminal != "NAME" or lexeme[0] == "`":
        return terminal
    if lexeme.isascii():
        return lexeme.upper() if lexeme.upper() in KEYWORDS else terminal
    return terminal if lexeme.isidentifier() else "STRAY"


def _read(text: str, language: _Language, comments: Comments, assembly: Assembly) -> None:
    """Hands over each statement as soon as the next begins, so that its tokens do not pile up."""
    parser = language.parser.parse_interactive("")
    state = parser.parser_state
    feed: Any = state.feed_token
    # The types of the lexemes seen so far that need nothing but to be fed.
    types: dict[str, str] = {}
    token = last = Token("$END", "", 0)
    opened = 0
    try:
        for match in language.lexemes(text):
            terminal = match.lastgroup
            if terminal is None:
                break
            lexeme = match[terminal]
            if kind := types.get(lexeme):
                token = Token(kind, lexeme, match.start(terminal))
                feed(token)
                continue
            kind = _type_of(terminal, lexeme)
            if kind == "COMMENT":
                comments.add(lexeme, match.start(terminal))
                continue
            last, token = token, Token(kind, lexeme, match.start(terminal))
            feed(token)
            if kind not in _WATCHED:
                types[lexeme] = kind
            elif kind not in OPENERS:
                if len(state.state_stack) > _DEEPEST_STACK:
                    raise too_deep(token.start)
            elif finished := state.value_stack[0]:
                assembly.add(finished.pop(), last.end, token.start)
                if last.type == "END":
                    raise after_end(token.start)
                opened = token.start
        last, token = token, Token("$END", "", token.end)
        for statement in feed(token, True):
            assembly.add(statement, last.end, len(text))
    except lark.UnexpectedToken:
        from dss.rules.syntax_errors import explain

        before = language.scan(text, opened, token.start)
        raise explain(text, token, before, parser.accepts()) from None  # type: ignore[no-untyped-call]


def _check_counts(text: str, language: _Language) -> None:
    """Refuses too many statements at the speed of a search, without parsing up to the limit first."""
    if len(text) < min(limit * len(keyword) for keyword, (limit, _) in _COUNTED.items()):
        return
    upper = text.upper()
    suspects = [keyword for keyword, (limit, _) in _COUNTED.items() if upper.count(keyword) > limit]
    if not suspects:
        return
    seen: Counter[str] = Counter()
    # An unclosed quote is a syntax error, so the rest of its line is passed over.
    words = "|".join(language.patterns[name] for name in ("NAME", "STRING", "COMMENT")) + '|["`].*'
    for match in re.finditer(words, text):
        if (keyword := match[0].upper()) in suspects:
            seen[keyword] += 1
            limit, noun = _COUNTED[keyword]
            if seen[keyword] > limit:
                hint = f"Split it, or write fewer {noun}."
                raise Mistake(match.start(), "limit", f"the file has more than {limit:,} {noun}", hint)


def _load_parser() -> lark.Lark:
    """Lark's own `cache` option is no use here: it writes in place, where another process could read half a file."""
    tables = _tables_file()
    if tables:
        # A damaged pickle can raise anything, and is mended by building the tables again.
        with suppress(Exception), tables.open("rb") as saved:
            return lark.Lark.load(saved)
    parser = lark.Lark.open_from_package(
        *_GRAMMAR,
        parser="lalr",
        lexer="basic",
        transformer=Reductions(),
        keep_all_tokens=True,
        maybe_placeholders=False,
    )
    if tables:
        with suppress(DssError), replacing(tables) as stream:
            parser.save(stream)
    return parser


def _tables_file() -> Path | None:
    """Where the LALR tables are kept between runs. They are a pickle, so only a folder of the user's own will do."""
    try:
        folder = platformdirs.user_cache_path("dss", appauthor=False) / "grammar"
        if not folder.is_absolute():
            return None
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.stat()
    except OSError, RuntimeError:
        return None
    if sys.platform != "win32" and (status.st_uid != os.getuid() or status.st_mode & 0o077):
        return None
    key = repr((pkgutil.get_data(*_GRAMMAR), lark.__version__, sys.version))
    return folder / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.pickle"
