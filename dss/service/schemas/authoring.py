"""What an editor or a form needs."""

from marshmallow import Schema, fields, validate

from dss.rules.values import Kind
from dss.service.limits import MAX_DIFF_LINES, MAX_MESSAGE_CHARACTERS
from dss.service.schemas.common import OfVersion, VersionQuery
from dss.service.schemas.deciding import DecideRequest
from dss.service.schemas.members import about, many, nullable, outcome, repeated, string, strings, version_field


class RulesQuery(VersionQuery):
    rule = repeated("Only this rule.")


class PlaceQuery(Schema):
    line = fields.Integer(required=True, validate=validate.Range(1, 2**31 - 1))
    column = fields.Integer(required=True, validate=validate.Range(1, 2**31 - 1), metadata=about("In code points."))


class LinesQuery(Schema):
    old = version_field("By default, the live version.")
    new = version_field("In place of an unsaved text. By default, the live version.")


class MergeQuery(Schema):
    base = version_field("The version that the text is an edit of. Without one, the two texts clash as wholes.")


class TestRequest(DecideRequest):
    title = fields.String(required=True, validate=validate.Length(1, MAX_MESSAGE_CHARACTERS))


class Term(Schema):
    label = string()
    meaning = string()
    tone = fields.String(required=True, validate=validate.OneOf(["good", "info", "warn", "bad"]))


class Language(Schema):
    keywords = strings()
    tokens = fields.Dict(values=fields.String(), required=True, metadata=about("A regular expression for each kind."))
    statuses = fields.Dict(values=fields.Nested(Term), required=True, metadata=about("Those of a decision."))
    states = fields.Dict(values=fields.Nested(Term), required=True, metadata=about("Those of a rule set's file."))
    sources = fields.Dict(values=fields.String(), required=True, metadata=about("Those of a revision."))


class DeclaredInput(Schema):
    name = string()
    type = fields.Enum(Kind, by_value=True, required=True)
    labels = strings()
    open = fields.Boolean(required=True, metadata=about("Whether other labels are accepted too."))
    default = string(null=True)
    wanted = string("What may be given, in words.")
    tested = fields.Boolean(required=True, metadata=about("Whether any rule tests it."))


class DeclaredTarget(Schema):
    name = string()
    labels = strings("Empty for a number.")
    classes = strings("Those to tell apart in a drawing.")


class Declarations(OfVersion):
    inputs = many(DeclaredInput)
    target = fields.Nested(DeclaredTarget, required=True)


class ListedRule(Schema):
    name = string()
    line = fields.Integer(required=True)
    condition = string("Null for the ELSE.", null=True)
    outcome = outcome()
    because = string(null=True)
    kind = fields.String(
        required=True,
        validate=validate.OneOf(["learned", "edited", "policy"]),
        metadata=about("An edited rule is a policy whose evidence was counted for another condition or outcome."),
    )
    cases = nullable(fields.Float, "A learned rule's training cases.")
    accuracy = nullable(fields.Float, "The share of them with its outcome.")
    evidence = string("Its evidence, in words.", null=True)


class RuleList(OfVersion):
    target = fields.Nested(DeclaredTarget, required=True)
    rules = many(ListedRule)


class CompletionOption(Schema):
    text = string("Quoted as the file needs it.")
    kind = fields.String(required=True, validate=validate.OneOf(["input", "target", "label", "status", "keyword"]))
    detail = string()


class Completion(Schema):
    start = fields.Integer(required=True, metadata=about("The column from which an option replaces the text."))
    end = fields.Integer(required=True, metadata=about("The column at which the text goes on."))
    options = many(CompletionOption)


class ChangedLine(Schema):
    old = nullable(fields.Integer, "Its number. Null for an added line.")
    new = nullable(fields.Integer, "Null for a removed line.")
    text = string()


class ChangedLines(Schema):
    added = fields.Integer(required=True)
    removed = fields.Integer(required=True)
    lines = many(ChangedLine, f"The first {MAX_DIFF_LINES:,}.")
    more = fields.Integer(required=True, metadata=about("How many are left out."))


class NewText(Schema):
    ruleset = string()
    base = string("The version to send as If-Match.")
    text = string()


class Merged(NewText):
    clashes = fields.Integer(required=True, metadata=about("The places where both edits stand, between marks."))


class Tested(NewText):
    test = string("The TEST that was added.")
