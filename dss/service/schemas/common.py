"""What several groups of routes take or answer."""

from marshmallow import Schema, fields, validate

from dss.service.live.reconcile import State
from dss.service.schemas.members import about, many, nullable, repeated, repeated_pairs, string, version_field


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


class ColumnsQuery(ReadingQuery):
    target = fields.String(metadata=about("By default the last column or, where a version is kept, its target."))
    ignore = repeated("A column to leave out.")
    use = repeated("A column to keep, although it looks like an ID.")
    type = repeated_pairs("COLUMN=TYPE, where TYPE is number, label, date, datetime or text.")
    drop_duplicates = fields.Boolean()


class DrawingQuery(Schema):
    format = fields.String(load_default="json", validate=validate.OneOf(["json", "txt", "svg", "dot"]))


class OfVersion(Schema):
    ruleset = string()
    version = string()


class Node(Schema):
    condition = string("What leads to it from its parent.")
    branch = string("The same, without the input's name.")
    weights = fields.Dict(values=fields.Float(), required=True)
    input = fields.String(metadata=about("What it tests, unless it is a leaf."))
    children = fields.List(fields.Integer(), metadata=about("Places in `nodes`."))
    outcome = fields.String(allow_none=True, metadata=about("At a leaf; null where no rule holds."))
    rule = fields.String(allow_none=True)


class Error(Schema):
    """A fault in a rule file or table has a place, and one in a case has an `input`."""

    code = string()
    message = fields.String()
    hint = fields.String()
    input = fields.String(allow_none=True)
    source = fields.String(allow_none=True)
    line = fields.Integer(allow_none=True)
    column = fields.Integer(allow_none=True)
    excerpt = fields.String(allow_none=True)


class RuleSet(Schema):
    name = string()
    title = string(null=True)
    version = string(null=True)
    rules = nullable(fields.Integer)
    since = nullable(fields.DateTime)
    state = fields.Enum(State, by_value=True, required=True, metadata=about("How its file stands to `version`."))
    errors = many(Error)


class Problem(Schema):
    """RFC 9457."""

    type = string()
    title = string()
    status = fields.Integer(required=True)
    detail = string()
    code = string()
    hint = string()
    errors = many(Error)
    ruleset = fields.String()
    version = fields.String(allow_none=True)
    id = fields.String()
    rulesets = fields.List(fields.Nested(RuleSet))
