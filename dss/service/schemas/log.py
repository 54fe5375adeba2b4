"""Logged decisions, and how often each rule fires."""

import re
from datetime import UTC
from typing import Any

from marshmallow import Schema, fields, pre_load, validate

from dss.rules.typecheck import STATUSES
from dss.service.schemas.common import OfVersion
from dss.service.schemas.members import about, many, nullable, page_size, string, strings, version_field

_IS_ID = validate.Regexp(r"^[0-9a-f]{32}$", error="Not the id of a decision.")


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
    limit = page_size()
    before = fields.String(validate=_IS_ID, metadata=about("The `next` of the page before."))


class LogEntry(Schema):
    id = string()
    time = fields.DateTime(required=True)
    ruleset = string()
    version = string()
    status = string()
    rule = string(null=True)
    decision = nullable(fields.Raw)
    input = fields.Dict(required=True)
    masked = strings("The inputs left out of `input`.")


class LogPage(Schema):
    logging = fields.Boolean(required=True, metadata=about("Whether new decisions are being logged."))
    decisions = many(LogEntry)
    next = string(null=True)


class Firing(Schema):
    rule = string()
    fired = fields.Integer(required=True)
    live_share = nullable(fields.Float)
    training_share = nullable(fields.Float, "Null for a policy.")


class Drift(OfVersion):
    logging = fields.Boolean(required=True)
    decisions = fields.Integer(required=True, metadata=about("Valid cases in the log."))
    without_rule = fields.Integer(required=True, metadata=about("Those that no single rule decided."))
    rules = many(Firing)
