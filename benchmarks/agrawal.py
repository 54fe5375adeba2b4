"""The loan-applicant table of Agrawal, Imielinski and Swami (1993), their function 7, at any size."""

import numpy as np
import pyarrow as pa
import pyarrow.csv

from benchmarks.harness import WORK

LABELS = {"elevel": ("e", 5), "car": ("car", 20), "zipcode": ("z", 9)}


def table(rows, seed=1, noise=0.05, missing=0.0):
    """Six numbers, three labels and a class, of which the share `noise` is flipped."""
    random = np.random.default_rng(seed)
    salary = random.uniform(20_000, 150_000, rows).round(2)
    zone = random.integers(0, 9, rows)
    cells = {"salary": salary}
    cells["commission"] = (random.uniform(10_000, 75_000, rows) * (salary < 75_000)).round(2)
    cells["age"] = random.integers(20, 81, rows)
    cells["elevel"] = random.integers(0, 5, rows)
    cells["car"] = random.integers(0, 20, rows)
    cells["zipcode"] = zone
    cells["hvalue"] = ((9 - zone) * 100_000 * random.uniform(0.5, 1.5, rows)).round(2)
    cells["hyears"] = random.integers(1, 31, rows)
    cells["loan"] = random.uniform(0, 500_000, rows).round(2)
    solvent = 2 * (salary + cells["commission"]) / 3 - cells["loan"] / 5 > 20_000
    group = np.where(solvent != (random.random(rows) < noise), "A", "B")
    columns = {name: pa.array(values, mask=random.random(rows) < missing) for name, values in cells.items()}
    for name in LABELS:
        columns[name] = pa.array(_labels(name)).take(columns[name])
    return pa.table({**columns, "group": group})


def _labels(name):
    prefix, count = LABELS[name]
    return [f"{prefix}{i}" for i in range(count)]


def file(rows, suffix=".csv", seed=1):
    """The complete table as a CSV or ARFF file, written once."""
    path = WORK / f"agrawal-{rows}-{seed}{suffix}"
    if not path.exists():
        data = table(rows, seed)
        header = ",".join(data.column_names)
        if suffix == ".arff":
            sets = {name: "{" + ",".join(_labels(name)) + "}" for name in LABELS} | {"group": "{A,B}"}
            attributes = [f"@attribute {name} {sets.get(name, 'numeric')}" for name in data.column_names]
            header = "\n".join(["@relation agrawal", *attributes, "@data"])
        draft = path.with_name(path.name + ".part")
        with draft.open("wb") as out:
            out.write(f"{header}\n".encode())
            pyarrow.csv.write_csv(data, out, pyarrow.csv.WriteOptions(include_header=False, quoting_style="none"))
        draft.replace(path)
    return path
