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
    comment,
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
        self._column = cache(self._write_column)
        self._spellings = cache(lambda name: Spellings(rules, name, self._dialect.lowers))

    def case(self) -> str:
        rules, lines = self._rules, []
        for declared in rules.ruleset.inputs:
            self._at = declared
            lines += [f"  WHEN {refusal} THEN NULL" for refusal in self._refusals(declared)]
        if lines:
            lines.insert(0, "  -- No decision for a value that is invalid, or that cannot be read for sure")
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
        joint = f"{gap}{'AND' if isinstance(condition, And) else 'OR'} "
        while len(parts) > _CHAIN:
            parts = [f"({joint.join(parts[at : at + _CHAIN])})" for at in range(0, len(parts), _CHAIN)]
        return joint.join(parts) or "1 = 1"

    def _write_test(self, test: Compare | Between | Member | Missing) -> str:
        declared = self._inputs[test.input]
        if not declared.kind.ordered:
            assert isinstance(test, Member)
            return self._among(test.input, self._spellings(test.input).of(test.values), test.negated)
        if isinstance(test, Missing):
            return f"{self._ordered(declared)} IS {'NOT ' * test.negated}NULL"
        if isinstance(test, Between):
            low = self._test(Compare(test.input, ">=" if test.low_closed else ">", test.low))
            return f"{low} AND {self._test(Compare(test.input, '<=' if test.high_closed else '<', test.high))}"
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
        return _in(key, [self._string(form) for form in forms], negated)

    def _key(self, name: str) -> str:
        """A label or text in the form that its `Spellings` list."""
        dialect, spellings = self._dialect, self._spellings(name)
        key = dialect.trim.format(self._text(name))
        if not spellings.lowered:
            return key
        return f"LOWER(REPLACE({key}, 'İ', 'i\u0307'))" if self._dot(name) == "kept" else f"LOWER({key})"

    def _dot(self, name: str) -> str | None:
        """What to do about an İ that LOWER would make an i. Among labels that have none, it is just refused."""
        spellings = self._spellings(name)
        if not (self._dialect.drops_dot and spellings.lowered and any("i" in form for form in spellings.known)):
            return None
        wanted = self._inputs[name].kind is Kind.TEXT or any("i\u0307" in form for form in spellings.known)
        return "kept" if wanted else "refused"

    def _text(self, name: str) -> str:
        return self._dialect.text.format(self._column(name))

    def _ordered(self, declared: Input, *constants: Value | None) -> str:
        column = self._column(declared.name)
        if any(isinstance(each, float) and abs(each) >= _HUGE for each in constants):
            return self._dialect.double.format(column)
        return self._dialect.moments.get(declared.kind, "{0}").format(column)

    def _refusals(self, declared: Input) -> Iterator[str]:
        name, closed = declared.name, declared.kind is Kind.LABELS and not declared.open
        if wrong := self._dialect.wrong_type.get(declared.kind):
            yield wrong.format(self._column(name))
        if declared.kind in (Kind.NUMBER, Kind.INTEGER) and (faults := " OR ".join(self._number_faults(declared))):
            yield faults
        if closed:
            yield self._test(Member(name, (*declared.labels, BLANK), negated=True))
        if not declared.kind.ordered and (closed or name in self._rules.engine.tested):
            if self._dot(name) == "refused":
                yield f"{self._text(name)} LIKE '%İ%'"
            if declared.kind is Kind.TEXT:
                yield self._rare_spelling(name)

    def _number_faults(self, declared: Input) -> Iterator[str]:
        column = self._column(declared.name)
        if declared.low is not None:
            yield self._test(Compare(declared.name, "<", declared.low))
        if declared.high is not None:
            yield self._test(Compare(declared.name, ">", declared.high))
        # Two ends also catch infinity and NaN, which databases sort above every number.
        if None in (declared.low, declared.high) and self._dialect.no_number:
            yield self._dialect.no_number.format(column)
        if declared.kind is Kind.INTEGER:
            yield f"{column} <> ROUND({column})"

    def _rare_spelling(self, name: str) -> str:
        """Whether a text is in no usual form, has more than plain ASCII, and yet might be one that a rule names."""
        key, spellings, dialect, whens = self._key(name), self._spellings(name), self._dialect, ""
        unusual = self._among(name, [*spellings.known, BLANK], True)
        for letters, pattern in spellings.lookalikes():
            like = f"{key} LIKE {self._string(pattern)} AND " if pattern != "%" else ""
            whens += f"\n      WHEN {like}{dialect.shows_only(self._text(name), letters)} THEN 1"
        plain = "".join(sorted({char for form in spellings.known for char in form if " " < char <= "~"}))
        return f"{unusual}\n    AND NOT ({dialect.only(key, plain + ' ')})\n    AND CASE{whens}\n    END = 1"

    def _constant(self, value: Value, declared: Input | None = None) -> str:
        if isinstance(value, str):
            return self._string(value)
        if isinstance(value, date):
            return self._dialect.moment(value)
        if declared and declared.kind is Kind.INTEGER and abs(value) <= _SMALL and value == int(value):
            return value_text(value)
        return self._dialect.number(float(value))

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


def _in(column: str, constants: list[str], negated: bool) -> str:
    if len(constants) == 1:
        return f"{column} {'<>' if negated else '='} {constants[0]}"
    return f"{column} {'NOT ' * negated}IN ({', '.join(constants)})"
