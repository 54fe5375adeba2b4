"""Fuzzes the ARFF reader: python -m fuzz.arff"""

from unittest.mock import patch

import numpy as np

from fuzz.harness import files, fuzz, instrumented, literals

with instrumented():
    from dss.data.reading import read_dataset
    from dss.data.source import Upload
    from dss.errors import DssError
    from dss.plugin.declarations import rule_set
    from dss.rules.conditions import ALWAYS
    from dss.rules.model import Rule
    from dss_plugins.loaders.arff import Body

from dss.rules.parser import parse_ruleset
from dss.rules.printer import format_ruleset

WORDS = ["@relation ", "@attribute ", "@data\n", "@end ", " numeric", " real", " integer", " string", " date", "?", "%"]
WORDS += [
    " relational",
    "{a,b}",
    "{0 1}",
    ",{2}",
    "''",
    '""',
    "\\'",
    "\\n",
    "\\000",
    "\r\n",
    "\ufeff",
    "\u0301",
    "\xa0",
]
WORDS += ["nan", "inf", "1e308", "1e999", "-0", "0x1p3", "yyyy", "-MM-dd", "'T'", "HH:mm:ss", ".SSS", "Z", "EEE", "MMM"]
WORDS += ["0001-01-01", "9999-12-31", "T23:59:59", "+2359", "UTC"]
PLAIN = b"@relation r\n@attribute n numeric\n@attribute c {a,'b c'}\n@data\n1.5,a\n?,'b c'\n% note\n-2e3, ?\n"


def read(data):
    try:
        return read_dataset(Upload("fuzz.arff", data))
    except DssError as error:
        str(error)
        return None


def check(data):
    quick = read(data)
    with patch.object(Body, "quickly", return_value=None):
        slow = read(data)
    assert (quick is None) == (slow is None), "only one of Arrow and the tokeniser reads this"
    if quick is None:
        return
    for one, other in zip(quick.columns, slow.columns, strict=True):
        assert (one.kind, one.labels) == (other.kind, other.labels)
        assert np.array_equal(one.values, other.values, equal_nan=True)
    # Whatever names and labels were read can be declared in a rule file.
    declared = rule_set(quick.dataset, [Rule(ALWAYS, next(iter(quick.dataset.target.labels), 0.0))])
    assert parse_ruleset(format_ruleset(declared)) == declared


if __name__ == "__main__":
    fuzz("arff", check, [PLAIN, *files("*.arff"), *literals("data/test_*.py", "@attribute")], WORDS)
