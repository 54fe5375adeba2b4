"""The documents and query strings of the API that are the same for every rule set."""

import re
from collections.abc import Iterator
from datetime import UTC
from typing import Any

from marshmallow import Schema, ValidationError, fields, pre_load, validate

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


def _about(text: str) -> dict[str, str]:
    return {"description": text}


def _version(about: str) -> fields.String:
    return fields.String(validate=validate.Regexp(r"^[0-9a-f]{1,64}$", error="Not a version."), metadata=_about(about))


def _message() -> fields.String:
    checks = [validate.Length(max=MAX_MESSAGE_CHARACTERS), validate.Regexp(r"^[^\x00]*$", error="Must not hold NUL.")]
    return fields.String(validate=checks, metadata=_about("Why, for the history."))


def _limit() -> fields.Integer:
    return fields.Integer(load_default=100, validate=validate.Range(1, MAX_PAGE_ROWS), metadata=_about("Page size."))


class VersionQuery(Schema):
    version = _version("A version from the history, in place of the live one.")


class DecideQuery(VersionQuery):
    extra = fields.String(validate=validate.OneOf(["ignore"]), metadata=_about("Ignore undeclared keys."))


class MessageQuery(Schema):
    message = _message()


class HistoryQuery(Schema):
    limit = _limit()
    before = fields.Integer(validate=validate.Range(1, 2**31 - 1), metadata=_about("The `next` of the page before."))


class PeriodQuery(Schema):
    version = _version("Only the decisions of this version.")
    since = fields.AwareDateTime(default_timezone=UTC, metadata=_about("From this time on."))
    until = fields.AwareDateTime(default_timezone=UTC, metadata=_about("Before this time."))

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
    before = fields.String(validate=IS_ID, metadata=_about("The `next` of the page before."))


class RollbackRequest(MessageQuery):
    version = _version("By default, the version before the live one.")


class DecideRequest(Schema):
    input = fields.Dict(required=True, metadata=_about("The value of each input that is known."))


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
    default = fields.Boolean(metadata=_about("Present if the input's DEFAULT stood in."))


class Decision(Schema):
    decision = fields.Raw(required=True, allow_none=True, metadata={"type": ["string", "number"]})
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
    id = fields.String(metadata=_about("Its id in the log, if the log is on."))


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
    state = fields.Enum(State, by_value=True, required=True, metadata=_about("How its file stands to `version`."))
    errors = fields.List(fields.Nested(Error), required=True)


class RuleSets(Schema):
    rulesets = fields.List(fields.Nested(RuleSet), required=True)


class Revision(Schema):
    ruleset = fields.String(required=True)
    revision = fields.Integer(required=True)
    version = fields.String(required=True, allow_none=True, metadata=_about("Null for a deletion."))
    time = fields.DateTime(required=True)
    source = fields.String(required=True, metadata=_about("file, put, rollback, delete or recovery."))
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
    masked = fields.List(fields.String(), required=True, metadata=_about("The inputs left out of `input`."))


class LogPage(Schema):
    logging = fields.Boolean(required=True, metadata=_about("Whether new decisions are being logged."))
    decisions = fields.List(fields.Nested(LogEntry), required=True)
    next = fields.String(required=True, allow_none=True)


class Firing(Schema):
    rule = fields.String(required=True)
    fired = fields.Integer(required=True)
    live_share = fields.Float(required=True, allow_none=True)
    training_share = fields.Float(required=True, allow_none=True, metadata=_about("Null for a policy."))


class Drift(Schema):
    logging = fields.Boolean(required=True)
    ruleset = fields.String(required=True)
    version = fields.String(required=True)
    decisions = fields.Integer(required=True, metadata=_about("Valid cases in the log."))
    without_rule = fields.Integer(required=True, metadata=_about("Those that no single rule decided."))
    rules = fields.List(fields.Nested(Firing), required=True)


class Health(Schema):
    status = fields.String(required=True)


class Readiness(RuleSets):
    status = fields.String(required=True, validate=validate.OneOf(["ready", "degraded"]))
    errors = fields.List(fields.Nested(Error), required=True, metadata=_about("What else is wrong."))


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
