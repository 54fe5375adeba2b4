"""The query strings and documents of stored tables and learning runs."""

from typing import Any

from marshmallow import Schema, fields, validate

from dss.service.limits import MAX_PAGE_ROWS
from dss.service.review_schemas import ColumnsQuery, DrawingQuery, LearnerQuery, Node, file_part
from dss.service.runs import STATES
from dss.service.schemas import Problem, about, table_field


def _texts(text: str = "") -> fields.List[str]:
    return fields.List(fields.String(), required=True, metadata=about(text) if text else {})


def _optional(kind: type[fields.Field[Any]], text: str) -> Any:
    return kind(required=True, allow_none=True, metadata=about(text))


class UploadQuery(Schema):
    name = fields.String(validate=validate.Length(1, 200), metadata=about("The file's name, if the body is no form."))


class UploadRequest(Schema):
    data = file_part("A table, in any format that dss reads.", required=True)
    names = file_part("The .names file that goes with C4.5's .data.")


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
    limit = fields.Integer(load_default=20, validate=validate.Range(1, MAX_PAGE_ROWS), metadata=about("Page size."))


class Example(Schema):
    about = fields.String(required=True)
    target = fields.String(required=True, allow_none=True)


class StoredTable(Schema):
    id = fields.String(required=True)
    name = fields.String(required=True)
    bytes = fields.Integer(required=True)
    time = _optional(fields.DateTime, "When it was uploaded.")
    example = fields.Nested(Example, required=True, allow_none=True, metadata=about("Null for an upload."))


class StoredTables(Schema):
    tables = fields.List(fields.Nested(StoredTable), required=True, metadata=about("Newest first, then the examples."))


class Bar(Schema):
    label = fields.String(required=True)
    counts = fields.List(fields.Integer(), required=True, metadata=about("Rows, in the order of `legend`."))


class Distribution(Schema):
    bars = fields.List(fields.Nested(Bar), required=True)
    gaps = fields.List(fields.Integer(), required=True)


class ColumnProfile(Schema):
    name = fields.String(required=True)
    type = fields.String(required=True, validate=validate.OneOf(["number", "date", "label", "text"]))
    missing = fields.Integer(required=True)
    used = fields.Boolean(required=True)
    reason = _optional(fields.String, "Why it is left out.")
    distinct = _optional(fields.Integer, "How many labels it has.")
    min = fields.Raw()
    max = fields.Raw()
    distribution = fields.Nested(Distribution, required=True, allow_none=True)


class Cells(Schema):
    columns = _texts("Up to 40 of them.")
    rows = fields.List(fields.List(fields.String(allow_none=True)), required=True, metadata=about("Null is a gap."))


class Profile(Schema):
    table = fields.Nested(StoredTable, required=True)
    rows = fields.Integer(required=True)
    cases = fields.Integer(required=True, metadata=about("The rows that can be learned from."))
    target = fields.String(required=True)
    classes = _optional(fields.Dict, "The cases of each class; null for a number.")
    legend = _texts("The classes that the distributions tell apart, or a numeric target's quartiles.")
    file = fields.Dict(required=True, metadata=about("The format, encoding and so on that were found."))
    columns = fields.List(fields.Nested(ColumnProfile), required=True)
    first_rows = fields.Nested(Cells, required=True)
    notices = _texts()


class Progress(Schema):
    step = fields.String(required=True)
    share = fields.Float(required=True, metadata=about("Of the whole run, from 0 to 1."))


class RunResult(Schema):
    algorithm = fields.String(required=True)
    description = fields.String(required=True, metadata=about("With the options that are not at their defaults."))
    target = fields.String(required=True)
    rows = fields.Integer(required=True)
    inputs = fields.Integer(required=True)
    rules = fields.Integer(required=True)
    conditions = fields.Integer(required=True)
    leaves = _optional(fields.Integer, "Null if the algorithm makes no tree.")
    unpruned_leaves = _optional(fields.Integer, "Null if there was no pruning.")
    accuracy = _optional(fields.Float, "Cross-validated; null for a number.")
    rmse = _optional(fields.Float, "Cross-validated; null for classes.")
    method = fields.String(required=True)
    figures = fields.Dict(values=fields.String(), required=True, metadata=about("The main scores, for showing."))
    notices = _texts()
    seconds = fields.Float(required=True)


class Run(Schema):
    id = fields.String(required=True)
    time = fields.DateTime(required=True)
    table = fields.String(required=True)
    number = fields.Integer(required=True, metadata=about("Among the runs of its table."))
    settings = fields.Dict(required=True, metadata=about("The parameters that started it."))
    state = fields.String(required=True, validate=validate.OneOf(STATES))
    progress = fields.Nested(Progress, required=True, allow_none=True)
    result = fields.Nested(RunResult, required=True, allow_none=True)
    error = fields.Nested(Problem, required=True, allow_none=True)


class Runs(Schema):
    runs = fields.List(fields.Nested(Run), required=True, metadata=about("Newest first."))


class GrownNode(Node):
    cases = fields.Float(required=True)
    remark = fields.String(required=True, metadata=about("Its cases and, at a leaf, how many it gets wrong."))


class GrownTree(Schema):
    classes = _texts("Those to tell apart in a drawing.")
    nodes = fields.List(fields.Nested(GrownNode), required=True, metadata=about("The root is the first."))
    growth = fields.List(fields.Integer(), required=True, metadata=about("The nodes, in the order of their growth."))


class Cases(Cells):
    total = fields.Integer(required=True, metadata=about("The rows that reach the node, wholly or in part."))
    weight = fields.Float(required=True)
    shares = fields.List(fields.Float(), required=True, metadata=about("How much of each row reaches it."))


class Working(Schema):
    facts = _texts()
    header = _texts()
    rows = fields.List(fields.List(fields.String()), required=True, metadata=about("The gain table, best first."))
    winner = _optional(fields.String, "The input that was chosen.")
    conclusions = _texts()
    branches = _texts()
    cuts = _texts("The thresholds that were tried.")


class NodeDetail(Schema):
    node = fields.Integer(required=True)
    cases = fields.Nested(Cases, required=True)
    step = _optional(fields.Dict, "As `dss learn --steps-to F.json` writes it; null if none was kept.")
    working = fields.Nested(Working, required=True, allow_none=True, metadata=about("The step, worded."))
