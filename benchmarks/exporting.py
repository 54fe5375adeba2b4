"""Writing a large rule file in each format, and how quickly the SQL then runs beside the plainest CASE."""

import re

import duckdb
import numpy as np
import pyarrow as pa

import dss
from benchmarks.harness import Result, seconds
from benchmarks.parsing import random_ruleset
from dss.rules.printer import format_condition, format_ruleset


def run(rows):
    count = max(rows // 100, 10)
    rules = dss.parse(format_ruleset(random_ruleset(count)))
    for to in ("sql", "python", "pmml", "xlsx", "html"):
        yield Result(f"export {count:,} rules to {to}", "s", seconds(lambda to=to: rules.export(to), 3), {})

    chance = np.random.default_rng(1)
    columns = {f"x{i}": chance.uniform(1, 9, rows) for i in range(6)}
    columns["y"] = np.where(columns["x0"] * columns["x1"] > columns["x2"] + 15, "high", "low")
    table = pa.table(columns)
    tree = dss.learn(table.slice(0, 20_000))
    plain = " ".join(f"WHEN {format_condition(rule.condition)} THEN '{rule.outcome}'" for rule in tree.ruleset.rules)
    plain = re.sub(r"(?<=<) (x\d)(?= <)", r" \1 AND \1", plain)
    with duckdb.connect() as database:
        database.register("cases", table)

        def rate(expression):
            query = f"SELECT COUNT({expression}) FROM cases"
            return rows / seconds(lambda: database.execute(query).fetchall(), 3)

        peers = {"a CASE that checks nothing": rate(f"CASE {plain} END")}
        job = f"run {len(tree.ruleset.rules)} exported rules in DuckDB"
        yield Result(job, "rows/s", rate(tree.export("sql", dialect="duckdb")), peers)
