"""The query strings and documents of checking, comparing, drawing, recounting and learning."""

from typing import Any

from marshmallow import Schema, fields, validate

from dss.service.limits import MAX_REPLAYED_DECISIONS, REPLAYED_DECISIONS
from dss.service.schemas import Error, ReadingQuery, VersionQuery, about, outcome, repeated, table_field, version_field


def _pairs(text: str) -> fields.List[str]:
    return repeated(text, validate=validate.Regexp(r"^[^=]*=", error="Needs an = and a value."))


def file_part(text: str, **details: Any) -> fields.String:
    return fields.String(metadata={"format": "binary", **about(text)}, **details)


def _texts() -> fields.List[str]:
    return fields.List(fields.String(), required=True)


class TableQuery(ReadingQuery):
    table = table_field()


class CheckQuery(VersionQuery, TableQuery):
    pass


class DiffQuery(TableQuery):
    old = version_field("By default, the live version.")
    new = version_field("In place of an unsaved text. Given only `old`, the live version.")
    logged = fields.Integer(
        validate=validate.Range(0, MAX_REPLAYED_DECISIONS),
        metadata=about(f"Replay so many of the latest logged decisions: {REPLAYED_DECISIONS:,} if the log is on."),
    )


class DrawingQuery(Schema):
    format = fields.String(load_default="json", validate=validate.OneOf(["json", "txt", "svg", "dot"]))


class TreeQuery(VersionQuery, DrawingQuery):
    pass


class RecountQuery(VersionQuery, TableQuery):
    adopt = repeated("A policy that is to get evidence, and so become a learned rule.")


class ColumnsQuery(ReadingQuery):
    target = fields.String(metadata=about("By default the last column or, where a version is kept, its target."))
    ignore = repeated("A column to leave out.")
    use = repeated("A column to keep, although it looks like an ID.")
    type = _pairs("COLUMN=TYPE, where TYPE is number, label, date, datetime or text.")
    drop_duplicates = fields.Boolean()


class LearnerQuery(Schema):
    algorithm = fields.String(metadata=about("By default c45 or, where a version is kept, its own with its options."))
    prune = fields.String()
    max_rules = fields.Integer()
    cost = _pairs("CLASS=N: missing this class costs N errors.")
    set = _pairs("KEY=VALUE: an option that /v1/algorithms lists for the algorithm.")


class LearnQuery(VersionQuery, ColumnsQuery, LearnerQuery):
    table = table_field()
    keep = fields.Boolean(load_default=True, metadata=about("False learns afresh, as for a new rule set."))


class TextAndTableRequest(Schema):
    text = file_part("An unsaved rule file.")
    data = file_part("A table of cases.")


class TableRequest(Schema):
    data = file_part("A table of cases, with their true outcomes.", required=True)


class Finding(Schema):
    code = fields.String(required=True)
    severity = fields.String(required=True, validate=validate.OneOf(["error", "warning", "info"]))
    line = fields.Integer(required=True, allow_none=True)
    column = fields.Integer(required=True, allow_none=True)
    excerpt = fields.String(required=True, allow_none=True)
    message = fields.String(required=True)
    hint = fields.String(required=True)
    example = fields.Dict(required=True, allow_none=True, metadata=about("A case that shows it."))
    rules = _texts()
    when = fields.String(required=True, allow_none=True, metadata=about("A gap, as a condition."))
    rows = fields.Integer(required=True, allow_none=True, metadata=about("The table's rows in that gap."))


class Check(Schema):
    ruleset = fields.String(required=True)
    version = fields.String(required=True, allow_none=True, metadata=about("Null if the text does not load."))
    ok = fields.Boolean(required=True, metadata=about("Whether no finding is an error."))
    proved = fields.Boolean(required=True, metadata=about("Whether no finding can be missing."))
    rules = fields.Integer(required=True, allow_none=True)
    tests = fields.Integer(required=True, allow_none=True)
    findings = fields.List(fields.Nested(Finding), required=True)
    notices = _texts()


class OldAndNew(Schema):
    old = outcome()
    new = outcome()


class ChangedRegion(OldAndNew):
    when = fields.String(required=True)
    example = fields.Dict(required=True)
    old_status = fields.String(required=True)
    new_status = fields.String(required=True)


class Note(Schema):
    code = fields.String(required=True)
    input = fields.String(required=True, allow_none=True)
    message = fields.String(required=True)
    differs = fields.Boolean(required=True, metadata=about("Whether some case gets another answer for it."))
    example = fields.Dict(required=True, allow_none=True)


class Transition(OldAndNew):
    count = fields.Integer(required=True)


class Flip(OldAndNew):
    row = fields.Integer(metadata=about("Its row in the table, from 1."))
    id = fields.String(metadata=about("Its id in the log."))


class Flips(Schema):
    flipped = fields.Integer(required=True)
    transitions = fields.List(fields.Nested(Transition), required=True)
    flips = fields.List(fields.Nested(Flip), required=True, metadata=about("The first of them."))


class TableFlips(Flips):
    rows = fields.Integer(required=True)
    accuracy = fields.Nested(OldAndNew, metadata=about("If the table has the true classes."))
    cost = fields.Nested(OldAndNew)
    rmse = fields.Nested(OldAndNew, metadata=about("If it has the true numbers."))
    mae = fields.Nested(OldAndNew)
    notices = _texts()


class LogFlips(Flips):
    decisions = fields.Integer(required=True, metadata=about("How many were replayed."))
    masked = fields.Integer(required=True, metadata=about("How many more lack an input that the new rules test."))


class Difference(Schema):
    equivalent = fields.Boolean(required=True, metadata=about("Proved: each complete case gets the same outcome."))
    proved = fields.Boolean(required=True, metadata=about("Whether no change can be missing."))
    differs = fields.Boolean(required=True, metadata=about("Not equivalent, or some other case fares otherwise."))
    changes = fields.List(fields.Nested(ChangedRegion), required=True)
    declarations = fields.List(fields.Nested(Note), required=True)
    unknowns = fields.List(fields.Nested(Note), required=True)
    data = fields.Nested(TableFlips, required=True, allow_none=True)
    log = fields.Nested(LogFlips, required=True, allow_none=True)


class Comparison(Difference):
    ruleset = fields.String(required=True)
    old = fields.String(required=True)
    new = fields.String(required=True)


class Node(Schema):
    condition = fields.String(required=True, metadata=about("What leads to it from its parent."))
    branch = fields.String(required=True, metadata=about("The same, without the input's name."))
    weights = fields.Dict(values=fields.Float(), required=True)
    input = fields.String(metadata=about("What it tests, unless it is a leaf."))
    children = fields.List(fields.Integer(), metadata=about("Places in `nodes`."))
    outcome = fields.String(allow_none=True, metadata=about("At a leaf; null where no rule holds."))
    rule = fields.String(allow_none=True)


class Tree(Schema):
    ruleset = fields.String(required=True)
    version = fields.String(required=True)
    classes = fields.List(fields.String(), required=True, metadata=about("Those to tell apart in a drawing."))
    nodes = fields.List(fields.Nested(Node), required=True, metadata=about("The root is the first."))


class TreePath(Schema):
    ruleset = fields.String(required=True)
    version = fields.String(required=True)
    nodes = fields.List(fields.Integer(), required=True, metadata=about("Places in that version's tree."))


class Proposal(Schema):
    ruleset = fields.String(required=True)
    base = fields.String(required=True, allow_none=True, metadata=about("The version to send as If-Match."))
    version = fields.String(required=True)
    text = fields.String(required=True)
    failed_tests = fields.List(fields.Nested(Error), required=True, metadata=about("A PUT is refused for these."))


class Fit(Schema):
    accuracy = fields.Float(required=True, allow_none=True)
    rmse = fields.Float(required=True, allow_none=True)


class PolicyRecord(Schema):
    rule = fields.String(required=True)
    cases = fields.Float(required=True)
    fit = fields.Nested(Fit, required=True)
    learned_fit = fields.Nested(Fit, required=True, allow_none=True, metadata=about("The learned rules' on its cases."))


class Recount(Schema):
    rows = fields.Integer(required=True)
    learned = fields.Integer(required=True)
    changed = _texts()
    adopted = _texts()
    contradicted = fields.Dict(required=True, metadata=about("Rules whose evidence now favours another class."))
    policies = fields.List(fields.Nested(PolicyRecord), required=True)
    notices = _texts()


class Recounted(Proposal):
    report = fields.Nested(Recount, required=True)


class Learning(Schema):
    algorithm = fields.String(required=True)
    target = fields.String(required=True)
    rows = fields.Integer(required=True)
    rules = fields.Integer(required=True)
    conditions = fields.Integer(required=True)
    notices = _texts()
    diff = fields.Nested(Difference, required=True, allow_none=True, metadata=about("From `base` to the new text."))


class Learned(Proposal):
    report = fields.Nested(Learning, required=True)


class AlgorithmOption(Schema):
    name = fields.String(required=True)
    type = fields.String(required=True, validate=validate.OneOf(["boolean", "integer", "number", "string"]))
    default = fields.Raw(required=True, allow_none=True)
    description = fields.String(required=True)
    choices = fields.List(fields.Raw(allow_none=True))
    minimum = fields.Raw(allow_none=True)
    maximum = fields.Raw(allow_none=True)


class Algorithm(Schema):
    name = fields.String(required=True)
    package = fields.String(required=True)
    description = fields.String(required=True)
    regression = fields.Boolean(required=True, metadata=about("Whether it also predicts numbers."))
    trees = fields.Boolean(required=True, metadata=about("Whether it grows a tree, and so takes `prune`."))
    options = fields.List(fields.Nested(AlgorithmOption), required=True)


class Algorithms(Schema):
    algorithms = fields.List(fields.Nested(Algorithm), required=True)
