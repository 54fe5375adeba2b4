"""The query strings and documents that an editor or a form needs."""

from marshmallow import Schema, fields, validate

from dss.rules.values import Kind
from dss.service.limits import MAX_DIFF_LINES, MAX_MESSAGE_CHARACTERS
from dss.service.schemas import DecideRequest, VersionQuery, about, outcome, repeated, version_field


def _text(description: str = "", *, null: bool = False) -> fields.String:
    return fields.String(required=True, allow_none=null, metadata=about(description) if description else {})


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
    label = _text()
    meaning = _text()
    tone = fields.String(required=True, validate=validate.OneOf(["good", "info", "warn", "bad"]))


class Language(Schema):
    keywords = fields.List(fields.String(), required=True)
    tokens = fields.Dict(values=fields.String(), required=True, metadata=about("A regular expression for each kind."))
    statuses = fields.Dict(values=fields.Nested(Term), required=True, metadata=about("Those of a decision."))
    states = fields.Dict(values=fields.Nested(Term), required=True, metadata=about("Those of a rule set's file."))
    sources = fields.Dict(values=fields.String(), required=True, metadata=about("Those of a revision."))


class DeclaredInput(Schema):
    name = _text()
    type = fields.Enum(Kind, by_value=True, required=True)
    labels = fields.List(fields.String(), required=True)
    open = fields.Boolean(required=True, metadata=about("Whether other labels are accepted too."))
    default = _text(null=True)
    wanted = _text("What may be given, in words.")
    tested = fields.Boolean(required=True, metadata=about("Whether any rule tests it."))


class DeclaredTarget(Schema):
    name = _text()
    labels = fields.List(fields.String(), required=True, metadata=about("Empty for a number."))
    classes = fields.List(fields.String(), required=True, metadata=about("Those to tell apart in a drawing."))


class Declarations(Schema):
    ruleset = _text()
    version = _text()
    inputs = fields.List(fields.Nested(DeclaredInput), required=True)
    target = fields.Nested(DeclaredTarget, required=True)


class ListedRule(Schema):
    name = _text()
    line = fields.Integer(required=True)
    condition = _text("Null for the ELSE.", null=True)
    outcome = outcome()
    because = _text(null=True)
    kind = fields.String(
        required=True,
        validate=validate.OneOf(["learned", "edited", "policy"]),
        metadata=about("An edited rule is a policy whose evidence was counted for another condition or outcome."),
    )
    cases = fields.Float(required=True, allow_none=True, metadata=about("A learned rule's training cases."))
    accuracy = fields.Float(required=True, allow_none=True, metadata=about("The share of them with its outcome."))
    evidence = _text("Its evidence, in words.", null=True)


class RuleList(Schema):
    ruleset = _text()
    version = _text()
    target = fields.Nested(DeclaredTarget, required=True)
    rules = fields.List(fields.Nested(ListedRule), required=True)


class CompletionOption(Schema):
    text = _text("Quoted as the file needs it.")
    kind = fields.String(required=True, validate=validate.OneOf(["input", "target", "label", "status", "keyword"]))
    detail = _text()


class Completion(Schema):
    start = fields.Integer(required=True, metadata=about("The column from which an option replaces the text."))
    end = fields.Integer(required=True, metadata=about("The column at which the text goes on."))
    options = fields.List(fields.Nested(CompletionOption), required=True)


class ChangedLine(Schema):
    old = fields.Integer(required=True, allow_none=True, metadata=about("Its number. Null for an added line."))
    new = fields.Integer(required=True, allow_none=True, metadata=about("Null for a removed line."))
    text = _text()


class ChangedLines(Schema):
    added = fields.Integer(required=True)
    removed = fields.Integer(required=True)
    lines = fields.List(fields.Nested(ChangedLine), required=True, metadata=about(f"The first {MAX_DIFF_LINES:,}."))
    more = fields.Integer(required=True, metadata=about("How many are left out."))


class NewText(Schema):
    ruleset = _text()
    base = _text("The version to send as If-Match.")
    text = _text()


class Merged(NewText):
    clashes = fields.Integer(required=True, metadata=about("The places where both edits stand, between marks."))


class Tested(NewText):
    test = _text("The TEST that was added.")
