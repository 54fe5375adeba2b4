"""What is live, and whether all is well."""

from marshmallow import Schema, fields, validate

from dss.service.schemas.common import Error, RuleSet
from dss.service.schemas.members import about, many, string


class RuleSets(Schema):
    rulesets = many(RuleSet)


class Allowed(Schema):
    signed_in = fields.Boolean(required=True, metadata=about("Whether the request holds one of the service's tokens."))
    decide = fields.Boolean(required=True)
    read = fields.Boolean(required=True)
    admin = fields.Boolean(required=True)
    one_file = fields.Boolean(
        required=True, metadata=about("Whether it serves one file, and so takes no new rule set.")
    )


class Health(Schema):
    status = string()


class Readiness(RuleSets):
    status = fields.String(required=True, validate=validate.OneOf(["ready", "degraded"]))
    errors = many(Error, "What else is wrong.")
