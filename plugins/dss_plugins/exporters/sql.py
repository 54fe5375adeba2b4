"""Rules as one CASE expression."""

import re
from collections.abc import Iterator
from datetime import date
from functools import cache

from dss.plugin.exporters import (
    ALWAYS,
    BLANK,
    And,
    Between,
    Compare,
    Condition,
    Input,
    Kind,
    Member,
    Missing,
    Options,
    Or,
    Rules,
    Spellings,
    Statement,
    Value,
    cannot_express,
    capitals,
    comment,
    gap_marks,
    steps,
    value_text,
)
from dss_plugins.exporters.sql_dialects import DIALECTS

_WIDTH, _BREAK = 100, "\n    "
# A longer chain of ANDs or ORs is bracketed in parts, since databases limit the depth of an expression.
_CHAIN = 50
# Even a FLOAT column holds every whole number up to the first. No double tells neighbours apart past the second.
_SMALL, _HUGE = 2**24, 2**53
# Half of a surrogate pair, which no encoding holds.
_HALF = re.compile("[\ud800-\udfff]")


def export(rules: Rules, options: Options) -> str:
    return _Writer(rules, options).case()


class _Writer:
    def __init__(self, rules: Rules, options: Options) -> None:
        self._rules, self._dialect_name = rules, options["dialect"]
        self._dialect = DIALECTS[options["dialect"]]
        self._inputs = {declared.name: declared for declared in rules.ruleset.inputs}
        # What an error is to point at.
        self._at: Statement | None = None
        self._prefix = f"{self._name(options['table'])}." if options["table"] else ""
        self._alike: dict[bytes, list[str]] = {}
        for name in self._inputs:
            self._alike.setdefault(self._dialect.name_key(name), []).append(name)
        # The rules of a tree repeat their ancestors' tests.
        self._test, self._string = cache(self._write_test), cache(self._write_string)
        self._column, self._key = cache(self._write_column), cache(self._write_key)
        self._spellings = cache(lambda name: Spellings(rules, name, self._dialect.lowers, bool(self._dialect.compose)))

    def case(self) -> str:
        rules, lines = self._rules, []
        for declared in rules.ruleset.inputs:
            self._at = declared
            for test, why in self._refusals(declared):
                lines.append(f"  WHEN {test}{_BREAK if len(test) > _WIDTH else ' '}THEN NULL -- {why}")
        for step in steps(rules):
            self._at = step.rule
            outcome = "NULL" if step.outcome is None else self._constant(step.outcome)
            if step.condition == ALWAYS and lines:
                lines += [*([f"  -- {comment(step.note)}"] if step.note != "ELSE" else []), f"  ELSE {outcome}"]
            else:
                lines += [f"  -- {comment(step.note)}", self._when(step.condition, outcome)]
        about = (
            f"{rules.ruleset.target.name}, by the rules {rules.ruleset.title or rules.name}, version {rules.version}"
        )
        return "\n".join(["CASE", f"  -- {comment(about)}", *(lines or ["  WHEN 1 = 0 THEN NULL"]), "END\n"])

    def _when(self, condition: Condition, outcome: str) -> str:
        line = f"  WHEN {self._condition(condition)} THEN {outcome}"
        return line if len(line) <= _WIDTH else f"  WHEN {self._condition(condition, gap=_BREAK)}\n    THEN {outcome}"

    def _condition(self, condition: Condition, depth: int = 0, gap: str = " ") -> str:
        if not isinstance(condition, And | Or):
            return self._test(condition)
        if depth > self._dialect.most_nesting:
            message = f"{self._dialect_name} cannot nest AND and OR more than {self._dialect.most_nesting} deep"
            raise cannot_express(self._rules, self._at, message, "Split the rule into several.")
        parts = [
            f"({self._condition(each, depth + 1)})" if isinstance(each, And | Or) else self._test(each)
            for each in condition.operands
        ]
        return _chain(f"{gap}{'AND' if isinstance(condition, And) else 'OR'} ", parts) or "1 = 1"

    def _write_test(self, test: Compare | Between | Member | Missing) -> str:
        declared = self._inputs[test.input]
        if not declared.kind.ordered:
            assert isinstance(test, Member)
            return self._among(test.input, self._spellings(test.input).of(test.values), test.negated)
        if isinstance(test, Missing):
            return f"{self._ordered(declared)} IS {'NOT ' * test.negated}NULL"
        if isinstance(test, Between):
            low = self._test(Compare(test.input, ">=" if test.low_closed else ">", test.low))
            high = self._test(Compare(test.input, "<=" if test.high_closed else "<", test.high))
            return f"{low}{' ' if len(low + high) < _WIDTH else _BREAK}AND {high}"
        values = test.values if isinstance(test, Member) else (test.value,)
        column, constants = self._ordered(declared, *values), [self._constant(each, declared) for each in values]
        if isinstance(test, Member):
            return _in(column, constants, test.negated)
        return f"{column} {test.operator.replace('!=', '<>')} {constants[0]}"

    def _among(self, name: str, forms: list[str], negated: bool) -> str:
        if not forms:
            return "1 = 1" if negated else "1 = 0"
        key = self._key(name)
        # NULL passes no test, so it is made blank wherever a blank passes.
        key = f"COALESCE({key}, '')" if (BLANK in forms) != negated else key
        patterns = {form: self._spellings(name).lowered and self._dialect.pattern(form) for form in forms}
        exact = [self._string(form) for form, pattern in patterns.items() if not pattern]
        tests = [_in(key, exact, negated)] if exact else []
        tests += [f"{key} {'NOT ' * negated}GLOB {self._string(each)}" for each in patterns.values() if each]
        return tests[0] if len(tests) == 1 else f"({_chain(_BREAK + ('  AND ' if negated else '  OR '), tests)})"

    def _write_key(self, name: str) -> str:
        """A label or text in the form that its `Spellings` list."""
        dialect, spellings = self._dialect, self._spellings(name)
        key = dialect.trim.format(self._text(name))
        if spellings.composed:
            key = dialect.compose.format(key)
        if self._dot(name) == "kept":
            key = f"REPLACE({key}, 'İ', 'i\u0307')"
        if spellings.lowered:
            key = dialect.lower(key, "".join(spellings.known))
        for old, new in spellings.swaps.items():
            key = f"REPLACE({key}, '{old}', '{new}')"
        return key

    def _dot(self, name: str) -> str | None:
        """What to do about İ, which LOWER may leave or make an i. Among labels that have none, it is just refused."""
        spellings = self._spellings(name)
        letters = "".join(spellings.known) if spellings.lowered else ""
        if "i\u0307" in letters:
            return "kept"
        if self._dialect.drops_dot and "i" in letters:
            return "kept" if self._inputs[name].kind is Kind.TEXT else "refused"
        return None

    def _text(self, name: str) -> str:
        return self._dialect.text.format(self._column(name))

    def _ordered(self, declared: Input, *constants: Value | None) -> str:
        column, numbers = self._column(declared.name), [each for each in constants if isinstance(each, float)]
        if self._dialect.needs_digits(numbers):
            column = self._dialect.by_digits.format(column)
        if any(abs(number) >= _HUGE for number in numbers):
            return self._dialect.double.format(column)
        return self._dialect.moments.get(declared.kind, "{0}").format(column)

    def _refusals(self, declared: Input) -> Iterator[tuple[str, str]]:
        """Tests for a value that is invalid, or that cannot be read for sure, each with its reason."""
        name, closed = declared.name, declared.kind is Kind.LABELS and not declared.open
        if wrong := self._dialect.wrong_type.get(declared.kind):
            yield wrong.format(self._column(name)), f"not of the type {declared.kind}"
        if declared.kind in (Kind.NUMBER, Kind.INTEGER):
            yield from self._number_refusals(declared)
        if closed:
            yield self._test(Member(name, (*declared.labels, BLANK), negated=True)), "not a declared label"
        if not declared.kind.ordered and (closed or name in self._rules.engine.tested):
            if marks := [*map(self._string, gap_marks(self._rules, name))]:
                yield _in(self._dialect.trim.format(self._text(name)), marks, False), "a mark for a gap"
            if self._dot(name) == "refused":
                yield f"{self._text(name)} LIKE '%İ%'", "LOWER would take it for an i"
            if declared.kind is Kind.TEXT:
                yield self._rare_spelling(name), "an invisible mark or a rare letter may hide a text that a rule names"

    def _number_refusals(self, declared: Input) -> Iterator[tuple[str, str]]:
        name, column = declared.name, self._column(declared.name)
        ends = [] if declared.low is None else [Compare(name, "<", declared.low)]
        ends += [] if declared.high is None else [Compare(name, ">", declared.high)]
        if ends:
            yield " OR ".join(map(self._test, ends)), "out of range"
        # Two ends also catch infinity and NaN, which databases sort above every number.
        if len(ends) < 2 and self._dialect.no_number:
            yield self._dialect.no_number.format(column), "infinity or NaN"
        if declared.kind is Kind.INTEGER:
            yield f"{column} <> ROUND({column})", "not whole"

    def _rare_spelling(self, name: str) -> str:
        key, spellings, dialect = self._key(name), self._spellings(name), self._dialect
        plain, odd = spellings.alphabet()
        letters, needed = plain + odd, set("".join(spellings.known))
        # A capital that LOWER has left hides nothing if no known text has the letter, or if a pattern allows for it.
        plain += "".join(big for small, big in capitals(plain).items() if small not in needed or dialect.pattern(small))
        tests = [f"NOT ({dialect.only(key, plain)})", dialect.shows_only(key, letters)]
        return f"{_BREAK}AND ".join([*tests, self._among(name, [*spellings.known, BLANK], True)])

    def _constant(self, value: Value, declared: Input | None = None) -> str:
        if isinstance(value, str):
            return self._string(value)
        if isinstance(value, date):
            return self._dialect.moment(value)
        if declared and declared.kind is Kind.INTEGER and abs(value) <= _SMALL and value == int(value):
            return value_text(value)
        return (self._dialect.threshold if declared else self._dialect.number)(float(value))

    def _write_string(self, text: str) -> str:
        if found := self._dialect.bad_text.search(text) or _HALF.search(text):
            message = f"a text in {self._dialect_name} cannot hold {found[0]!r}"
            raise cannot_express(self._rules, self._at, message, "Spell the label without it.")
        return self._dialect.string(text)

    def _write_column(self, name: str) -> str:
        alike = self._alike[self._dialect.name_key(name)]
        if len(alike) > 1:
            message = f"{self._dialect_name} takes {alike[0]!r} and {alike[1]!r} for the same column"
            raise cannot_express(self._rules, self._inputs[alike[1]], message, "Rename one of the inputs.")
        return self._prefix + self._name(name)

    def _name(self, name: str) -> str:
        if found := self._dialect.bad_name.search(name) or _HALF.search(name):
            message = f"a name in {self._dialect_name} cannot hold {found[0]!r}"
            raise cannot_express(self._rules, self._inputs.get(name), message, "Rename it.")
        return self._dialect.name(name)


def _chain(joint: str, parts: list[str]) -> str:
    while len(parts) > _CHAIN:
        parts = [f"({joint.join(parts[at : at + _CHAIN])})" for at in range(0, len(parts), _CHAIN)]
    return joint.join(parts)


def _in(column: str, constants: list[str], negated: bool) -> str:
    if len(constants) == 1:
        return f"{column} {'<>' if negated else '='} {constants[0]}"
    return f"{column} {'NOT ' * negated}IN ({', '.join(constants)})"
