"""Cases and their decisions. Those that depend on the rule set are `generated`."""

from marshmallow import Schema, fields, validate

from dss.rules.typecheck import STATUSES
from dss.service.limits import MAX_JSON_ROWS
from dss.service.schemas.common import Error, OfVersion, ReadingQuery, VersionQuery
from dss.service.schemas.members import about, many, nullable, outcome, string, strings, table_field


class CaseQuery(VersionQuery):
    extra = fields.String(validate=validate.OneOf(["ignore"]), metadata=about("Ignore undeclared keys."))


class DecideQuery(CaseQuery):
    explain = fields.String(validate=validate.OneOf(["full"]), metadata=about("Add `passed` and `what_if`."))


class ScoreQuery(CaseQuery, ReadingQuery):
    class Meta:
        exclude = ("format",)

    table = table_field()
    probability = fields.String(metadata=about("A class, whose chance each row then gets as `probability`."))


class DecideRequest(Schema):
    input = fields.Dict(required=True, metadata=about("The value of each input that is known."))


class ScoreRequest(Schema):
    inputs = fields.List(fields.Dict(), required=True, validate=validate.Length(max=MAX_JSON_ROWS))


class Step(Schema):
    input = string()
    value = nullable(fields.Raw)
    condition = string()
    default = fields.Boolean(metadata=about("Present if the input's DEFAULT stood in."))


class PassedRule(Schema):
    rule = string()
    condition = string("The one that stopped it.")
    values = fields.Dict(required=True)


class InputChange(Schema):
    input = string()
    before = fields.Raw(data_key="from", required=True, allow_none=True)
    to = nullable(fields.Raw)
    condition = string("Values that would do as well.")


class WhatIf(Schema):
    goal = string("A class or, for a number, higher, lower or any.")
    decision = outcome()
    rule = string(null=True)
    changes = many(InputChange)
    case = nullable(fields.Dict, "Null if no change was found.")
    explanation = string()
    proved = fields.Boolean(required=True)


class Decision(OfVersion):
    decision = outcome()
    status = fields.String(required=True, validate=validate.OneOf(STATUSES))
    rule = string(null=True)
    path = many(Step)
    explanation = string()
    confidence = nullable(fields.Float)
    probabilities = fields.Dict(values=fields.Float(), required=True, allow_none=True)
    evidence = fields.Dict(values=fields.Float(), required=True, allow_none=True)
    possible = strings()
    needs = strings()
    warnings = strings()
    errors = fields.List(fields.Nested(Error))
    passed = fields.List(fields.Nested(PassedRule), metadata=about("With `explain=full`."))
    what_if = fields.List(fields.Nested(WhatIf), metadata=about("With `explain=full`."))
    probability = fields.Float(allow_none=True, metadata=about("With `probability`, from `score`."))
    id = fields.String(metadata=about("Its id in the log, if the log is on."))


class Decisions(OfVersion):
    decisions = many(Decision)
