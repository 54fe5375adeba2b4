"""The installed algorithms and export formats."""

from marshmallow import Schema, fields, validate

from dss.service.schemas.common import VersionQuery
from dss.service.schemas.members import about, many, nullable, repeated, string, strings


class ExportQuery(VersionQuery):
    to = string("A format that /v1/exporters lists, such as sql.")
    dialect = fields.String(metadata=about("For sql, the database."))
    set = repeated("KEY=VALUE: an option that /v1/exporters lists for the format.")


class Option(Schema):
    name = string()
    type = fields.String(required=True, validate=validate.OneOf(["boolean", "integer", "number", "string"]))
    default = nullable(fields.Raw)
    description = string()
    choices = fields.List(fields.Raw(allow_none=True))
    minimum = fields.Raw(allow_none=True)
    maximum = fields.Raw(allow_none=True)


class Offer(Schema):
    name = string()
    package = string()
    description = string()
    options = many(Option)


class Algorithm(Offer):
    regression = fields.Boolean(required=True, metadata=about("Whether it also predicts numbers."))
    trees = fields.Boolean(required=True, metadata=about("Whether it grows a tree, and so takes `prune`."))


class Algorithms(Schema):
    algorithms = many(Algorithm)


class Format(Offer):
    suffixes = strings()
    media_type = string()


class Formats(Schema):
    exporters = many(Format)
