"""Checking, comparing, drawing, recounting and relearning."""

from marshmallow import Schema, fields, validate

from dss.service.limits import MAX_REPLAYED_DECISIONS, REPLAYED_DECISIONS
from dss.service.schemas.common import ColumnsQuery, DrawingQuery, Error, Node, OfVersion, ReadingQuery, VersionQuery
from dss.service.schemas.members import (
    about,
    file_part,
    many,
    nullable,
    outcome,
    repeated,
    repeated_pairs,
    string,
    strings,
    table_field,
    version_field,
)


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


class TreeQuery(VersionQuery, DrawingQuery):
    pass


class RecountQuery(VersionQuery, TableQuery):
    adopt = repeated("A policy that is to get evidence, and so become a learned rule.")


class LearnerQuery(Schema):
    algorithm = fields.String(metadata=about("By default c45 or, where a version is kept, its own with its options."))
    prune = fields.String()
    max_rules = fields.Integer()
    cost = repeated_pairs("CLASS=N: missing this class costs N errors.")
    set = repeated_pairs("KEY=VALUE: an option that /v1/algorithms lists for the algorithm.")


class LearnQuery(VersionQuery, ColumnsQuery, LearnerQuery):
    table = table_field()
    keep = fields.Boolean(load_default=True, metadata=about("False learns afresh, as for a new rule set."))


class TextAndTableRequest(Schema):
    text = file_part("An unsaved rule file.")
    data = file_part("A table of cases.")


class TableRequest(Schema):
    data = file_part("A table of cases, with their true outcomes.", required=True)


class Finding(Schema):
    code = string()
    severity = fields.String(required=True, validate=validate.OneOf(["error", "warning", "info"]))
    line = nullable(fields.Integer)
    column = nullable(fields.Integer)
    excerpt = string(null=True)
    message = string()
    hint = string()
    example = nullable(fields.Dict, "A case that shows it.")
    rules = strings()
    when = string("A gap, as a condition.", null=True)
    rows = nullable(fields.Integer, "The table's rows in that gap.")


class Check(Schema):
    ruleset = string()
    version = string("Null if the text does not load.", null=True)
    ok = fields.Boolean(required=True, metadata=about("Whether no finding is an error."))
    proved = fields.Boolean(required=True, metadata=about("Whether no finding can be missing."))
    rules = nullable(fields.Integer)
    tests = nullable(fields.Integer)
    findings = many(Finding)
    notices = strings()


class OldAndNew(Schema):
    old = outcome()
    new = outcome()


class ChangedRegion(OldAndNew):
    when = string()
    example = fields.Dict(required=True)
    old_status = string()
    new_status = string()


class Note(Schema):
    code = string()
    input = string(null=True)
    message = string()
    differs = fields.Boolean(required=True, metadata=about("Whether some case gets another answer for it."))
    example = nullable(fields.Dict)


class Transition(OldAndNew):
    count = fields.Integer(required=True)


class Flip(OldAndNew):
    row = fields.Integer(metadata=about("Its row in the table, from 1."))
    id = fields.String(metadata=about("Its id in the log."))


class Flips(Schema):
    flipped = fields.Integer(required=True)
    transitions = many(Transition)
    flips = many(Flip, "The first of them.")


class TableFlips(Flips):
    rows = fields.Integer(required=True)
    accuracy = fields.Nested(OldAndNew, metadata=about("If the table has the true classes."))
    cost = fields.Nested(OldAndNew)
    rmse = fields.Nested(OldAndNew, metadata=about("If it has the true numbers."))
    mae = fields.Nested(OldAndNew)
    notices = strings()


class LogFlips(Flips):
    decisions = fields.Integer(required=True, metadata=about("How many were replayed."))
    masked = fields.Integer(required=True, metadata=about("How many more lack an input that the new rules test."))


class Difference(Schema):
    equivalent = fields.Boolean(required=True, metadata=about("Proved: each complete case gets the same outcome."))
    proved = fields.Boolean(required=True, metadata=about("Whether no change can be missing."))
    differs = fields.Boolean(required=True, metadata=about("Not equivalent, or some other case fares otherwise."))
    changes = many(ChangedRegion)
    declarations = many(Note)
    unknowns = many(Note)
    data = fields.Nested(TableFlips, required=True, allow_none=True)
    log = fields.Nested(LogFlips, required=True, allow_none=True)


class Comparison(Difference):
    ruleset = string()
    old = string()
    new = string()


class Tree(OfVersion):
    classes = strings("Those to tell apart in a drawing.")
    nodes = many(Node, "The root is the first.")


class TreePath(OfVersion):
    nodes = fields.List(fields.Integer(), required=True, metadata=about("Places in that version's tree."))


class Proposal(Schema):
    ruleset = string()
    base = string("The version to send as If-Match.", null=True)
    version = string()
    text = string()
    failed_tests = many(Error, "A PUT is refused for these.")


class Fit(Schema):
    accuracy = nullable(fields.Float)
    rmse = nullable(fields.Float)


class PolicyRecord(Schema):
    rule = string()
    cases = fields.Float(required=True)
    fit = fields.Nested(Fit, required=True)
    learned_fit = fields.Nested(Fit, required=True, allow_none=True, metadata=about("The learned rules' on its cases."))


class Recount(Schema):
    rows = fields.Integer(required=True)
    learned = fields.Integer(required=True)
    changed = strings()
    adopted = strings()
    contradicted = fields.Dict(required=True, metadata=about("Rules whose evidence now favours another class."))
    policies = many(PolicyRecord)
    notices = strings()


class Recounted(Proposal):
    report = fields.Nested(Recount, required=True)


class Learning(Schema):
    algorithm = string()
    target = string()
    rows = fields.Integer(required=True)
    rules = fields.Integer(required=True)
    conditions = fields.Integer(required=True)
    notices = strings()


class Relearning(Learning):
    diff = fields.Nested(Difference, required=True, allow_none=True, metadata=about("From `base` to the new text."))


class Learned(Proposal):
    report = fields.Nested(Relearning, required=True)
