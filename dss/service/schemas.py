"""The documents and query strings of the API that are the same for every rule set."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields as dataclass_fields
from datetime import UTC
from typing import Any

from marshmallow import Schema, ValidationError, fields, pre_load, validate

from dss.data.options import ReadOptions
from dss.service.limits import MAX_JSON_ROWS, MAX_MESSAGE_CHARACTERS, MAX_PAGE_ROWS
from dss.service.reconcile import State
from dss.service.replies import Refusal

STATUSES = ("decided", "estimated", "undetermined", "no_rule", "invalid")
IS_ID = validate.Regexp(r"^[0-9a-f]{32}$", error="Not the id of a decision.")


def load(schema: Schema, data: Any, code: str, hint: str) -> dict[str, Any]:
    try:
        loaded: dict[str, Any] = schema.load(data)
    except ValidationError as error:
        errors = [{"input": path, "code": code, "message": text} for path, text in _flatten(error.messages, "")]
        detail = ": ".join(filter(None, (errors[0]["input"], errors[0]["message"])))
        raise Refusal(422, code, detail, hint, errors=errors[:100]) from None
    return loaded


def _flatten(messages: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(messages, dict):
        for key, inner in messages.items():
            yield from _flatten(inner, path if key == "_schema" else f"{path}.{key}" if path else str(key))
    else:
        yield from ((path, str(message)) for message in messages)


def pairs(given: Iterable[str], last: bool = False) -> dict[str, str]:
    """From texts such as `KEY=VALUE`. With `last`, it is the key that may hold `=`, as the class `<=50K` does."""
    return {
        key.strip(): value
        for key, _, value in (each.rpartition("=") if last else each.partition("=") for each in given)
    }


def read_options(query: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters that say how a table is read."""
    options = {each.name: query[each.name] for each in dataclass_fields(ReadOptions) if each.name in query}
    return options | {"types": pairs(query.get("type", ()), last=True)}


def repeated(text: str, **details: Any) -> fields.List[str]:
    return fields.List(fields.String(**details), metadata=about(f"{text} Repeatable."))


def outcome() -> fields.Raw:
    return fields.Raw(required=True, allow_none=True, metadata={"type": ["string", "number"]})


def about(text: str) -> dict[str, str]:
    return {"description": text}


def version_field(text: str) -> fields.String:
    return fields.String(validate=validate.Regexp(r"^[0-9a-f]{1,64}$", error="Not a version."), metadata=about(text))


def table_field(**details: Any) -> fields.String:
    return fields.String(metadata=about("The id of a table in /v1/tables. It needs the admin token."), **details)


def _message() -> fields.String:
    checks = [validate.Length(max=MAX_MESSAGE_CHARACTERS), validate.Regexp(r"^[^\x00]*$", error="Must not hold NUL.")]
    return fields.String(validate=checks, metadata=about("Why, for the history."))


def _limit() -> fields.Integer:
    return fields.Integer(load_default=100, validate=validate.Range(1, MAX_PAGE_ROWS), metadata=about("Page size."))


class VersionQuery(Schema):
    version = version_field("A version from the history, in place of the live one.")


class ReadingQuery(Schema):
    """Whatever is left out is worked out from the table."""

    missing = repeated("A cell that marks a gap in the table.")
    delimiter = fields.String(metadata=about("The table's separator: a character, tab or space."))
    decimal = fields.String(validate=validate.OneOf(["point", "comma"]), metadata=about("Its decimal mark."))
    encoding = fields.String(metadata=about("Its text encoding, such as cp1252."))
    header = fields.Boolean(metadata=about("Whether its first row holds the column names."))
    date_format = fields.String(metadata=about("How it writes dates, such as %d/%m/%Y."))
    sheet = fields.String(metadata=about("A workbook's sheet, by name or number from 1."))
    format = fields.String(metadata=about("Its format, if its content does not tell."))


class CaseQuery(VersionQuery):
    extra = fields.String(validate=validate.OneOf(["ignore"]), metadata=about("Ignore undeclared keys."))


class DecideQuery(CaseQuery):
    explain = fields.String(validate=validate.OneOf(["full"]), metadata=about("Add `passed` and `what_if`."))


class ScoreQuery(CaseQuery, ReadingQuery):
    class Meta:
        exclude = ("format",)

    table = table_field()
    probability = fields.String(metadata=about("A class, whose chance each row then gets as `probability`."))


class MessageQuery(Schema):
    message = _message()


class HistoryQuery(Schema):
    limit = _limit()
    before = fields.Integer(validate=validate.Range(1, 2**31 - 1), metadata=about("The `next` of the page before."))


class PeriodQuery(Schema):
    version = version_field("Only the decisions of this version.")
    since = fields.AwareDateTime(default_timezone=UTC, metadata=about("From this time on."))
    until = fields.AwareDateTime(default_timezone=UTC, metadata=about("Before this time."))

    @pre_load
    def restore_offsets(self, query: dict[str, str], **_: Any) -> dict[str, str]:
        """In a URL, the plus of `10:00+01:00` stands for a space."""
        times = query.keys() & {"since", "until"}
        return query | {key: re.sub(r"(:[\d.]+) (?=[\d:]+$)", r"\1+", query[key]) for key in times}


class LogQuery(PeriodQuery):
    status = fields.String(validate=validate.OneOf(STATUSES))
    rule = fields.String()
    decision = fields.String()
    limit = _limit()
    before = fields.String(validate=IS_ID, metadata=about("The `next` of the page before."))


class RollbackRequest(MessageQuery):
    version = version_field("By default, the version before the live one.")


class DecideRequest(Schema):
    input = fields.Dict(required=True, metadata=about("The value of each input that is known."))


class ScoreRequest(Schema):
    inputs = fields.List(fields.Dict(), required=True, validate=validate.Length(max=MAX_JSON_ROWS))


class Error(Schema):
    """A fault in a rule file or table has a place, and one in a case has an `input`."""

    code = fields.String(required=True)
    message = fields.String()
    hint = fields.String()
    input = fields.String(allow_none=True)
    source = fields.String(allow_none=True)
    line = fields.Integer(allow_none=True)
    column = fields.Integer(allow_none=True)
    excerpt = fields.String(allow_none=True)


class Step(Schema):
    input = fields.String(required=True)
    value = fields.Raw(required=True, allow_none=True)
    condition = fields.String(required=True)
    default = fields.Boolean(metadata=about("Present if the input's DEFAULT stood in."))


class PassedRule(Schema):
    rule = fields.String(required=True)
    condition = fields.String(required=True, metadata=about("The one that stopped it."))
    values = fields.Dict(required=True)


class InputChange(Schema):
    input = fields.String(required=True)
    before = fields.Raw(data_key="from", required=True, allow_none=True)
    to = fields.Raw(required=True, allow_none=True)
    condition = fields.String(required=True, metadata=about("Values that would do as well."))


class WhatIf(Schema):
    goal = fields.String(required=True, metadata=about("A class or, for a number, higher, lower or any."))
    decision = outcome()
    rule = fields.String(required=True, allow_none=True)
    changes = fields.List(fields.Nested(InputChange), required=True)
    case = fields.Dict(required=True, allow_none=True, metadata=about("Null if no change was found."))
    explanation = fields.String(required=True)
    proved = fields.Boolean(required=True)


class Decision(Schema):
    decision = outcome()
    status = fields.String(required=True, validate=validate.OneOf(STATUSES))
    rule = fields.String(required=True, allow_none=True)
    ruleset = fields.String(required=True)
    version = fields.String(required=True)
    path = fields.List(fields.Nested(Step), required=True)
    explanation = fields.String(required=True)
    confidence = fields.Float(required=True, allow_none=True)
    probabilities = fields.Dict(values=fields.Float(), required=True, allow_none=True)
    evidence = fields.Dict(values=fields.Float(), required=True, allow_none=True)
    possible = fields.List(fields.String(), required=True)
    needs = fields.List(fields.String(), required=True)
    warnings = fields.List(fields.String(), required=True)
    errors = fields.List(fields.Nested(Error))
    passed = fields.List(fields.Nested(PassedRule), metadata=about("With `explain=full`."))
    what_if = fields.List(fields.Nested(WhatIf), metadata=about("With `explain=full`."))
    probability = fields.Float(allow_none=True, metadata=about("With `probability`, from `score`."))
    id = fields.String(metadata=about("Its id in the log, if the log is on."))


class Decisions(Schema):
    ruleset = fields.String(required=True)
    version = fields.String(required=True)
    decisions = fields.List(fields.Nested(Decision), required=True)


class RuleSet(Schema):
    name = fields.String(required=True)
    title = fields.String(required=True, allow_none=True)
    version = fields.String(required=True, allow_none=True)
    rules = fields.Integer(required=True, allow_none=True)
    since = fields.DateTime(required=True, allow_none=True)
    state = fields.Enum(State, by_value=True, required=True, metadata=about("How its file stands to `version`."))
    errors = fields.List(fields.Nested(Error), required=True)


class RuleSets(Schema):
    rulesets = fields.List(fields.Nested(RuleSet), required=True)


class Revision(Schema):
    ruleset = fields.String(required=True)
    revision = fields.Integer(required=True)
    version = fields.String(required=True, allow_none=True, metadata=about("Null for a deletion."))
    time = fields.DateTime(required=True)
    source = fields.String(required=True, metadata=about("file, put, rollback, delete or recovery."))
    message = fields.String(required=True, allow_none=True)


class Change(Revision):
    warnings = fields.List(fields.String(), required=True)


class Versions(Schema):
    versions = fields.List(fields.Nested(Revision), required=True)
    next = fields.Integer(required=True, allow_none=True)


class LogEntry(Schema):
    id = fields.String(required=True)
    time = fields.DateTime(required=True)
    ruleset = fields.String(required=True)
    version = fields.String(required=True)
    status = fields.String(required=True)
    rule = fields.String(required=True, allow_none=True)
    decision = fields.Raw(required=True, allow_none=True)
    input = fields.Dict(required=True)
    masked = fields.List(fields.String(), required=True, metadata=about("The inputs left out of `input`."))


class LogPage(Schema):
    logging = fields.Boolean(required=True, metadata=about("Whether new decisions are being logged."))
    decisions = fields.List(fields.Nested(LogEntry), required=True)
    next = fields.String(required=True, allow_none=True)


class Firing(Schema):
    rule = fields.String(required=True)
    fired = fields.Integer(required=True)
    live_share = fields.Float(required=True, allow_none=True)
    training_share = fields.Float(required=True, allow_none=True, metadata=about("Null for a policy."))


class Drift(Schema):
    logging = fields.Boolean(required=True)
    ruleset = fields.String(required=True)
    version = fields.String(required=True)
    decisions = fields.Integer(required=True, metadata=about("Valid cases in the log."))
    without_rule = fields.Integer(required=True, metadata=about("Those that no single rule decided."))
    rules = fields.List(fields.Nested(Firing), required=True)


class Allowed(Schema):
    signed_in = fields.Boolean(required=True, metadata=about("Whether the request holds one of the service's tokens."))
    decide = fields.Boolean(required=True)
    read = fields.Boolean(required=True)
    admin = fields.Boolean(required=True)
    one_file = fields.Boolean(
        required=True, metadata=about("Whether it serves one file, and so takes no new rule set.")
    )


class Health(Schema):
    status = fields.String(required=True)


class Readiness(RuleSets):
    status = fields.String(required=True, validate=validate.OneOf(["ready", "degraded"]))
    errors = fields.List(fields.Nested(Error), required=True, metadata=about("What else is wrong."))


class Problem(Schema):
    """RFC 9457."""

    type = fields.String(required=True)
    title = fields.String(required=True)
    status = fields.Integer(required=True)
    detail = fields.String(required=True)
    code = fields.String(required=True)
    hint = fields.String(required=True)
    errors = fields.List(fields.Nested(Error), required=True)
    ruleset = fields.String()
    version = fields.String(allow_none=True)
    id = fields.String()
    rulesets = fields.List(fields.Nested(RuleSet))
