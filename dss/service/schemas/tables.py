"""Stored tables, and how they are read."""

from marshmallow import Schema, fields, validate

from dss.service.schemas.members import about, file_part, many, nullable, string, strings


class UploadQuery(Schema):
    name = fields.String(validate=validate.Length(1, 200), metadata=about("The file's name, if the body is no form."))


class UploadRequest(Schema):
    data = file_part("A table, in any format that dss reads.", required=True)
    names = file_part("The .names file that goes with C4.5's .data.")


class Example(Schema):
    about = string()
    target = string(null=True)


class StoredTable(Schema):
    id = string()
    name = string()
    bytes = fields.Integer(required=True)
    time = nullable(fields.DateTime, "When it was uploaded.")
    example = fields.Nested(Example, required=True, allow_none=True, metadata=about("Null for an upload."))


class StoredTables(Schema):
    tables = many(StoredTable, "Newest first, then the examples.")


class Bar(Schema):
    label = string()
    counts = fields.List(fields.Integer(), required=True, metadata=about("Rows, in the order of `legend`."))


class Distribution(Schema):
    bars = many(Bar)
    gaps = fields.List(fields.Integer(), required=True)


class ColumnProfile(Schema):
    name = string()
    type = fields.String(required=True, validate=validate.OneOf(["number", "date", "label", "text"]))
    missing = fields.Integer(required=True)
    used = fields.Boolean(required=True)
    reason = string("Why it is left out.", null=True)
    distinct = nullable(fields.Integer, "How many labels it has.")
    min = fields.Raw()
    max = fields.Raw()
    distribution = fields.Nested(Distribution, required=True, allow_none=True)


class Cells(Schema):
    columns = strings("Up to 40 of them.")
    rows = fields.List(fields.List(fields.String(allow_none=True)), required=True, metadata=about("Null is a gap."))


class Profile(Schema):
    table = fields.Nested(StoredTable, required=True)
    rows = fields.Integer(required=True)
    cases = fields.Integer(required=True, metadata=about("The rows that can be learned from."))
    target = string()
    classes = nullable(fields.Dict, "The cases of each class; null for a number.")
    legend = strings("The classes that the distributions tell apart, or a numeric target's quartiles.")
    file = fields.Dict(required=True, metadata=about("The format, encoding and so on that were found."))
    columns = many(ColumnProfile)
    first_rows = fields.Nested(Cells, required=True)
    notices = strings()
