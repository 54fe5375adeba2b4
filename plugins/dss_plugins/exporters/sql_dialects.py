"""What each database needs in order to compare numbers, times and words as the engine does."""

import math
import re
from array import array
from collections.abc import Sequence
from datetime import date, datetime
from fractions import Fraction
from typing import ClassVar

from sqlglot import exp

from dss.plugin.exporters import Kind, Lower, capitals, lower_ascii, lower_letters, unseen, value_text

_NOTHING = re.compile("(?!)")
_CONTROLS = "\x00-\x1f\x7f-\xa0\xad\u1680\u2000-\u200b\u200e\u200f\u2028-\u202f\u205f-\u2069\u3000\ufeff"
_WHITE_SPACE = r" \t\r\n\u00a0"


class Standard:
    """In each template, {0} is a column."""

    sqlglot = ""
    # What `lower` and `pattern` may make of a text, between them.
    lowers: Sequence[Lower] = (lower_letters, lower_ascii)
    # Whether LOWER may turn İ into a plain i, which the engine does not.
    drops_dot = True
    # How much of a name counts: in which case, and how many bytes.
    name_case: Sequence[Lower] = ()
    name_bytes: int | None = None
    most_nesting = math.inf
    bad_name = re.compile("\0")
    bad_text = re.compile("\0")

    text = "CAST({0} AS VARCHAR)"
    trim = "TRIM({0})"
    compose = ""
    double = "CAST({0} AS DOUBLE PRECISION)"
    # A column of 32-bit floats as `dss score` reads it: by its digits, so that 0.1 is not 0.10000000149.
    by_digits = "{0}"
    made_of = "LTRIM({0}, {1}) = ''"
    no_number = "{0} - {0} <> 0"
    wrong_type: ClassVar[dict[Kind, str]] = {
        Kind.DATE: "{0} <> CAST({0} AS DATE) OR {0} NOT BETWEEN DATE '0001-01-01' AND DATE '9999-12-31'"
    }
    moments: ClassVar[dict[Kind, str]] = {}
    instant_literal = "TIMESTAMP '{0}+00:00'"

    # The characters that must not stand in a literal, and the function that makes one.
    awkward = _NOTHING
    character = "CHR({0})"

    def name(self, name: str) -> str:
        return exp.to_identifier(name, quoted=True).sql(self.sqlglot)

    def name_key(self, name: str) -> bytes:
        """The same for two names that the database cannot tell apart."""
        for lower in self.name_case:
            name = lower(name)
        return name.encode(errors="replace")[: self.name_bytes]

    def string(self, text: str) -> str:
        pieces = [
            self.characters(piece) if i % 2 else exp.Literal.string(piece).sql(self.sqlglot)
            for i, piece in enumerate(re.split(f"((?:{self.awkward.pattern})+)", text))
            if piece or not text
        ]
        return pieces[0] if len(pieces) == 1 else self.concat(pieces)

    def characters(self, text: str) -> str:
        return " || ".join(self.character.format(ord(char)) for char in text)

    def concat(self, pieces: list[str]) -> str:
        return f"({' || '.join(pieces)})"

    def lower(self, text: str, letters: str) -> str:
        """Only the capitals of `letters` need be lowered."""
        return f"LOWER({text})"

    def pattern(self, form: str) -> str | None:
        """A pattern for GLOB, if `lower` leaves capitals that `=` would tell from this form."""
        return None

    def needs_digits(self, numbers: list[float]) -> bool:
        """Whether a 32-bit float might compare otherwise with these, once widened, than its digits do."""
        return not all(array("f", [each])[0] == each == float(f"{each:.7g}") for each in numbers)

    def number(self, number: float) -> str:
        """With an exponent it is a double. Without, it would be a decimal, which a FLOAT column rounds."""
        text = value_text(number)
        return text if "e" in text else f"{text}e0"

    def threshold(self, number: float) -> str:
        return self.number(number)

    def moment(self, value: date) -> str:
        if isinstance(value, datetime):
            return self.instant_literal.format(value.replace(tzinfo=None).isoformat(" "))
        return f"DATE '{value}'"

    def only(self, text: str, letters: str) -> str:
        """Whether `text` holds nothing but these letters."""
        return self.made_of.format(text, self.string(letters))

    def shows_only(self, text: str, letters: str) -> str:
        """The same, but for what cannot be seen."""
        if self.awkward is not _NOTHING:
            return self.only(text, letters + unseen())
        # With no escapes, control characters would have to stand in the file. They sort below a space.
        return f"LTRIM({text}, {self.string(letters + ''.join(char for char in unseen() if char >= ' '))}) <= ' '"


class _Escaping(Standard):
    """A database whose literals can have backslash escapes."""

    lowers, drops_dot = (lower_letters,), False
    prefix = "E"
    awkward = re.compile(f"[\\\\{_CONTROLS}]")

    def string(self, text: str) -> str:
        if not self.awkward.search(text):
            return super().string(text)
        body = re.sub(f"{self.awkward.pattern}|'", lambda match: f"\\u{ord(match[0]):04x}", text)
        return f"{self.prefix}'{body}'"


class PostgreSQL(_Escaping):
    sqlglot = "postgres"
    name_bytes = 63
    # The collation keeps the server's locale out of it.
    text = '{0}::text COLLATE "C"'
    trim = f"BTRIM({{0}}, E'{_WHITE_SPACE}')"
    compose = "NORMALIZE({0})"
    by_digits = "{0}::text::float8"
    # A literal with no type takes the column's, and so is right with a time zone or without. The sum widens a date.
    instant_literal = "'{0}+00'"
    moments: ClassVar = {Kind.DATETIME: "({0} + INTERVAL '0' SECOND)"}

    def lower(self, text: str, letters: str) -> str:
        if not (pairs := capitals(letters)):
            return f"LOWER({text})"
        return f"TRANSLATE(LOWER({text}), {self.string(''.join(pairs.values()))}, {self.string(''.join(pairs))})"

    def number(self, number: float) -> str:
        text = value_text(number)
        return f"({text})::float8" if number < 0 else f"{text}::float8"


class DuckDB(Standard):
    sqlglot = "duckdb"
    lowers = (lower_letters,)
    name_case = (lower_ascii,)
    bad_text = _NOTHING
    text = '{0}::VARCHAR COLLATE "C"'
    trim = r"TRIM(TRIM({0}, E' \t\r\n'))"
    compose = "NFC_NORMALIZE({0})"
    by_digits = "IF(TYPEOF({0}) = 'FLOAT', {0}::VARCHAR::DOUBLE, {0})"
    instant_literal, moments = PostgreSQL.instant_literal, PostgreSQL.moments
    awkward = re.compile(f"[{_CONTROLS}]")

    def needs_digits(self, numbers: list[float]) -> bool:
        return super().needs_digits(numbers) and (len(numbers) > 1 or "e" in self.threshold(numbers[0]))

    def threshold(self, number: float) -> str:
        """A decimal takes the type of a FLOAT or DOUBLE column, and neither loses any of six digits."""
        text = value_text(number)
        return text if re.fullmatch(r"-?(?=.{3,7}$)\d+\.\d+", text) else self.number(number)


class Spark(_Escaping):
    sqlglot = "spark"
    name_case = (str.lower,)
    # Spark puts the value of a setting in place of ${name} before it parses.
    bad_name = re.compile(r"\0|\$\{")
    bad_text = _NOTHING
    prefix = ""
    awkward = re.compile(f"[\\\\{_CONTROLS}]|\\$(?=\\{{)")
    text = "{0}"
    trim = f"BTRIM({{0}}, '{_WHITE_SPACE}')"
    double = "CAST({0} AS DOUBLE)"
    by_digits = "IF(TYPEOF({0}) = 'float', DOUBLE(STRING({0})), {0})"
    made_of = "BTRIM({0}, {1}) = ''"
    instant_literal = "'{0}Z'"
    wrong_type: ClassVar = Standard.wrong_type | {
        Kind.DATETIME: "TYPEOF({0}) NOT IN ('timestamp', 'timestamp_ntz', 'void')"
    }


class MySQL(Standard):
    sqlglot = "mysql"
    lowers = (lower_letters,)
    name_case = (str.lower,)
    bad_name = re.compile("[\0\U00010000-\U0010ffff]")
    bad_text = _NOTHING
    # The usual collations ignore case and accents.
    text = "CONVERT({0} USING utf8mb4) COLLATE utf8mb4_bin"
    trim = "REGEXP_REPLACE({0}, '^[[:space:]]+|[[:space:]]+$', '')"
    double = "CAST({0} AS DOUBLE)"
    by_digits = "CAST(CONCAT({0}) AS DOUBLE)"
    no_number = ""
    # It would take any text for a number, and most for 0.
    wrong_type: ClassVar = (
        Standard.wrong_type
        | dict.fromkeys((Kind.NUMBER, Kind.INTEGER), "{0} IS NOT NULL AND COLLATION({0}) <> 'binary'")
        | {Kind.DATETIME: "{0} < TIMESTAMP '0001-01-01 00:00:00'"}
    )
    instant_literal = "TIMESTAMP '{0}'"
    # What a backslash means depends on sql_mode.
    awkward = _Escaping.awkward

    def characters(self, text: str) -> str:
        return f"_utf8mb4 X'{text.encode().hex()}'"

    def concat(self, pieces: list[str]) -> str:
        return f"CONCAT({', '.join(pieces)})"

    def only(self, text: str, letters: str) -> str:
        listed = "".join(f"\\{char}" if char in "\\[]^-&:{}$" else char for char in letters)
        return f"{text} NOT REGEXP {self.string(f'[^{listed}]')}"


_DAY = "SUBSTR(TRIM({0}), 1, 10)"
_FRACTION = "SUBSTR(PRINTF('%.6f', '0' || SUBSTR(TRIM({0}), 20, 7)), 2)"
# DATETIME rounds to the millisecond, so the fraction is taken off and put back.
_SECOND = "DATETIME(UPPER(SUBSTR(TRIM({0}), 1, 19) || LTRIM(SUBSTR(TRIM({0}), 20), '.0123456789')))"
_NO_INSTANT = f"{_SECOND} IS NULL OR DATE({_DAY}, '+0 days') IS NOT {_DAY} OR SUBSTR(TRIM({{0}}), 12, 2) = '24'"
_NOT_MIDNIGHT = f"LTRIM(SUBSTR(TRIM({{0}}), 12, 8), '0:') GLOB '[1-9]*' OR {_FRACTION} <> '.000000'"


class SQLite(Standard):
    sqlglot = "sqlite"
    lowers, drops_dot = (lower_letters,), False
    name_case = (lower_ascii,)
    # Its parser has a stack of 100.
    most_nesting = 20
    bad_text = _NOTHING
    text = "{0}"
    trim = "TRIM({0}, CHAR(32, 9, 10, 13, 160))"
    double = "CAST({0} AS REAL)"
    no_number = "{0} IN (9e999, -9e999)"
    wrong_type: ClassVar = dict.fromkeys((Kind.NUMBER, Kind.INTEGER), "TYPEOF({0}) IN ('text', 'blob')") | {
        Kind.DATE: f"TRIM({{0}}) <> '' AND ({_NO_INSTANT} OR {_NOT_MIDNIGHT})",
        Kind.DATETIME: f"TRIM({{0}}) <> '' AND ({_NO_INSTANT})",
    }
    moments: ClassVar = {Kind.DATE: f"DATE({_DAY})", Kind.DATETIME: f"({_SECOND} || {_FRACTION})"}
    awkward = DuckDB.awkward

    def name(self, name: str) -> str:
        """A name in double quotes that is no column would be taken for a text. One in backticks is an error."""
        return exp.to_identifier(name, quoted=True).sql("mysql")

    def characters(self, text: str) -> str:
        return f"CHAR({', '.join(str(ord(c)) for c in text)})"

    def pattern(self, form: str) -> str | None:
        pairs = capitals(form)
        classes = (f"[{char}{pairs.get(char, '')}]" if char in pairs or char in "*?[" else char for char in form)
        return "".join(classes) if pairs else None

    def number(self, number: float) -> str:
        """SQLite may misread a decimal that is extreme, or nearly midway between two doubles. A quotient is exact."""
        text = repr(number)
        if "e" not in text and abs(Fraction(text) - Fraction(number)) <= Fraction(math.ulp(number)) * 0.49:
            return text
        fraction, exponent = math.frexp(number)
        times, rest = divmod(abs(exponent - 53), 62)
        factors = [f"{int(fraction * 2**53)} * 1.0", str(2**rest), *[str(2**62)] * times]
        return f"({(' * ' if exponent > 53 else ' / ').join(factors)})"

    def moment(self, value: date) -> str:
        return (
            f"'{value.replace(tzinfo=None).isoformat(' ', 'microseconds') if isinstance(value, datetime) else value}'"
        )


DIALECTS = {kind.__name__.lower(): kind() for kind in (Standard, PostgreSQL, SQLite, DuckDB, Spark, MySQL)}
