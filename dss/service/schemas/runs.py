"""Learning runs, and the trees that they grew."""

from marshmallow import Schema, fields, validate

from dss.service.schemas.common import ColumnsQuery, DrawingQuery, Node, Problem
from dss.service.schemas.members import about, many, nullable, page_size, string, strings, table_field
from dss.service.schemas.reviewing import LearnerQuery, Learning
from dss.service.schemas.tables import Cells
from dss.service.scratch.runs import STATES


class RunQuery(ColumnsQuery, LearnerQuery):
    table = table_field(required=True)
    folds = fields.Integer(validate=validate.Range(2, 100), metadata=about("Of the cross-validation; 10 by default."))


class RunsQuery(Schema):
    table = table_field()


class EvaluationQuery(Schema):
    format = fields.String(
        load_default="json",
        validate=validate.OneOf(["json", "tables"]),
        metadata=about("`tables` gives the figures rounded and worded, for showing."),
    )


class PrunedQuery(Schema):
    pruned = fields.Boolean(load_default=True, metadata=about("False: the tree that `prune=none` gives."))


class RunTreeQuery(PrunedQuery, DrawingQuery):
    pass


class NodeQuery(PrunedQuery):
    offset = fields.Integer(load_default=0, validate=validate.Range(0, 2**31), metadata=about("Cases to skip."))
    limit = page_size(20)


class Progress(Schema):
    step = string()
    share = fields.Float(required=True, metadata=about("Of the whole run, from 0 to 1."))


class RunResult(Learning):
    description = string("With the options that are not at their defaults.")
    inputs = fields.Integer(required=True)
    leaves = nullable(fields.Integer, "Null if the algorithm makes no tree.")
    unpruned_leaves = nullable(fields.Integer, "Null if there was no pruning.")
    accuracy = nullable(fields.Float, "Cross-validated; null for a number.")
    rmse = nullable(fields.Float, "Cross-validated; null for classes.")
    method = string()
    figures = fields.Dict(values=fields.String(), required=True, metadata=about("The main scores, for showing."))
    seconds = fields.Float(required=True)


class Run(Schema):
    id = string()
    time = fields.DateTime(required=True)
    table = string()
    number = fields.Integer(required=True, metadata=about("Among the runs of its table."))
    settings = fields.Dict(required=True, metadata=about("The parameters that started it."))
    state = fields.String(required=True, validate=validate.OneOf(STATES))
    progress = fields.Nested(Progress, required=True, allow_none=True)
    result = fields.Nested(RunResult, required=True, allow_none=True)
    error = fields.Nested(Problem, required=True, allow_none=True)


class Runs(Schema):
    runs = many(Run, "Newest first.")


class GrownNode(Node):
    cases = fields.Float(required=True)
    remark = string("Its cases and, at a leaf, how many it gets wrong.")


class GrownTree(Schema):
    classes = strings("Those to tell apart in a drawing.")
    nodes = many(GrownNode, "The root is the first.")
    growth = fields.List(fields.Integer(), required=True, metadata=about("The nodes, in the order of their growth."))


class Cases(Cells):
    total = fields.Integer(required=True, metadata=about("The rows that reach the node, wholly or in part."))
    weight = fields.Float(required=True)
    shares = fields.List(fields.Float(), required=True, metadata=about("How much of each row reaches it."))


class Working(Schema):
    facts = strings()
    header = strings()
    rows = fields.List(fields.List(fields.String()), required=True, metadata=about("The gain table, best first."))
    winner = string("The input that was chosen.", null=True)
    conclusions = strings()
    branches = strings()
    cuts = strings("The thresholds that were tried.")


class NodeDetail(Schema):
    node = fields.Integer(required=True)
    cases = fields.Nested(Cases, required=True)
    step = nullable(fields.Dict, "As `dss learn --steps-to F.json` writes it; null if none was kept.")
    working = fields.Nested(Working, required=True, allow_none=True, metadata=about("The step, worded."))
