"""Programs that we did not write, each running exports. `run(rulesets, cases)` gives a list of answers for each."""

import math
import pickle
import subprocess
import sys
from datetime import UTC, date, datetime

from dss.rules.values import Kind

# An INTEGER input gets a column that can also hold what is invalid for it.
TYPES = {Kind.NUMBER: "DOUBLE PRECISION", Kind.INTEGER: "DOUBLE PRECISION", Kind.DATE: "DATE"}


def kinds_of(rulesets):
    return {declared.name: declared.kind for rules in rulesets for declared in rules.ruleset.inputs}


def naive(value):
    return value.astimezone(UTC).replace(tzinfo=None) if isinstance(value, datetime) and value.tzinfo else value


class Database:
    """Any DB-API connection. `types` overrides the types of columns."""

    def __init__(self, dialect, cursor, mark="?", quote='"', instant="TIMESTAMP", adapt=naive):
        self.dialect, self.cursor, self.mark, self.quote, self.adapt = dialect, cursor, mark, quote, adapt
        self.types = TYPES | {Kind.DATETIME: instant}

    def name(self, name):
        return self.quote + name.replace(self.quote, 2 * self.quote) + self.quote

    def load(self, kinds, cases, types):
        columns = [
            f"{self.name(name)} {types.get(name) or self.types.get(kind, 'TEXT')}" for name, kind in kinds.items()
        ]
        self.cursor.execute("DROP TABLE IF EXISTS cases")
        self.cursor.execute(f"CREATE TABLE cases ({', '.join(['position_ INTEGER', *columns])})")
        rows = [[i, *(self.adapt(case.get(name)) for name in kinds)] for i, case in enumerate(cases)]
        marks, step = f"({', '.join([self.mark] * len(rows[0]))})", 20_000 // len(rows[0])
        for part in (rows[at : at + step] for at in range(0, len(rows), step)):
            cells = [cell for row in part for cell in row]
            self.cursor.execute(f"INSERT INTO cases VALUES {', '.join([marks] * len(part))}", cells)

    def select(self, query):
        self.cursor.execute(query)
        return self.cursor.fetchall()

    def run(self, rulesets, cases, types=None, **options):
        self.load(kinds_of(rulesets), cases, types or {})
        expressions = ", ".join(rules.export("sql", dialect=self.dialect, **options) for rules in rulesets)
        return [*map(list, zip(*self.select(f"SELECT {expressions} FROM cases ORDER BY position_"), strict=True))]


def for_sqlite(value):
    return value.isoformat() if isinstance(value, date) else value


def for_mysql(value):
    """It has neither NaN nor infinity."""
    return None if isinstance(value, float) and not math.isfinite(value) else naive(value)


class Spark(Database):
    def __init__(self, session):
        super().__init__("spark", None)
        self.session = session

    def load(self, kinds, cases, types):
        import pyarrow as pa

        usual = dict.fromkeys((Kind.NUMBER, Kind.INTEGER), pa.float64())
        usual |= {Kind.DATE: pa.date32(), Kind.DATETIME: pa.timestamp("us", "UTC")}
        arrays = [
            pa.array([case.get(name) for case in cases], usual.get(kind, pa.string())) for name, kind in kinds.items()
        ]
        plain = pa.table([pa.array(range(len(cases))), *arrays], [f"c{i}" for i in range(len(arrays) + 1)])
        frame = self.session.createDataFrame(plain).toDF("position_", *kinds)
        frame.withColumns({name: frame[name].cast(to) for name, to in types.items()}).createOrReplaceTempView("cases")

    def select(self, query):
        return self.session.sql(query).collect()


_DECIDE = """
import pickle, sys
modules, cases = pickle.load(sys.stdin.buffer)
answers = []
for source in modules:
    exec(compile(source, "export.py", "exec"), module := {})
    answers.append([module["decide"](case, ignore_extra=True) for case in cases])
pickle.dump(answers, sys.stdout.buffer)
"""


class Python:
    dialect = "python"

    def run(self, rulesets, cases):
        work = pickle.dumps(([rules.export("python").encode() for rules in rulesets], cases))
        # -I and -S leave it nothing but the standard library.
        command = [sys.executable, "-I", "-S", "-W", "error", "-c", _DECIDE]
        return pickle.loads(subprocess.run(command, input=work, stdout=subprocess.PIPE, check=True).stdout)


_EVALUATE = """
import pickle, sys
from jpmml_evaluator import PythonEvaluatorUtil, make_backend, make_evaluator
backend = make_backend("jpype")
while sys.stdin.buffer.peek():
    model, table = pickle.load(sys.stdin.buffer)
    try:
        answer = PythonEvaluatorUtil.evaluateAll(backend, make_evaluator(model, backend).javaEvaluator, table, None, 1)
    except Exception as error:
        answer = {"errors": [str(error)]}
    pickle.dump(answer, sys.stdout.buffer)
    sys.stdout.flush()
"""


class Jpmml:
    """It lives in a process of its own, since a JVM can never be unloaded. Each model must also fit `schema`."""

    dialect = "pmml"

    def __init__(self, schema):
        self.schema = schema
        self.process = subprocess.Popen(
            [sys.executable, "-c", _EVALUATE], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )

    def run(self, rulesets, cases):
        return [self._run(rules, cases) for rules in rulesets]

    def _run(self, rules, cases):
        from lxml import etree

        model = rules.export("pmml").encode()
        document = etree.fromstring(model, etree.XMLParser(huge_tree=True))
        self.schema.assertValid(document)
        # The copy of the schema that JPMML ships marks its own additions so.
        assert not document.xpath("//*[starts-with(local-name(), 'X-')] | //@*[starts-with(local-name(), 'x-')]")
        names = list(kinds_of([rules])) or ["none"]
        data = [[for_sqlite(naive(case.get(name))) for case in cases] for name in names]
        pickle.dump((model, {"columns": names, "data": data}), self.process.stdin)
        self.process.stdin.flush()
        answer = pickle.load(self.process.stdout)
        assert not any(answer.get("errors") or ()), {*answer["errors"]}
        return answer["data"][answer["columns"].index(rules.ruleset.target.name)]


def is_complete(rules, case):
    point, _, new = rules.engine.locate(case)
    return not new and None not in point


def check(runner, rulesets, cases, exact=True, **options):
    """Asserts the contract, and gives the answers. Without `exact`, a complete case may get None too."""
    answers = runner.run(rulesets, cases, **options)
    for rules, given in zip(rulesets, answers, strict=True):
        for case, answer in zip(cases, given, strict=True):
            decision = rules.decide(case, ignore_extra=True).decision
            if answer != decision:
                assert answer is None, (case, decision, rules.text[:2000])
                assert not (exact and is_complete(rules, case)), (case, decision, rules.text[:2000])
    return answers
