"""Changes to a rule set, and its history."""

from marshmallow import Schema, fields, validate

from dss.service.limits import MAX_MESSAGE_CHARACTERS
from dss.service.schemas.members import about, many, nullable, page_size, string, strings, version_field


def _message() -> fields.String:
    checks = [validate.Length(max=MAX_MESSAGE_CHARACTERS), validate.Regexp(r"^[^\x00]*$", error="Must not hold NUL.")]
    return fields.String(validate=checks, metadata=about("Why, for the history."))


class MessageQuery(Schema):
    message = _message()


class HistoryQuery(Schema):
    limit = page_size()
    before = fields.Integer(validate=validate.Range(1, 2**31 - 1), metadata=about("The `next` of the page before."))


class RollbackRequest(MessageQuery):
    version = version_field("By default, the version before the live one.")


class Revision(Schema):
    ruleset = string()
    revision = fields.Integer(required=True)
    version = string("Null for a deletion.", null=True)
    time = fields.DateTime(required=True)
    source = string("file, put, rollback, delete or recovery.")
    message = string(null=True)


class Change(Revision):
    warnings = strings()


class Versions(Schema):
    versions = many(Revision)
    next = nullable(fields.Integer)
