"""Fuzzes the rule language: python -m fuzz.rules"""

import json

from fuzz.harness import files, fuzz, instrumented, literals

with instrumented():
    import dss.rules.syntax_errors  # noqa: F401
    from dss.engine.engine import Engine
    from dss.engine.testing import failed_tests
    from dss.errors import DssError
    from dss.rules.formatting import reformat
    from dss.rules.parser import parse_ruleset
    from dss.rules.printer import format_ruleset
    from dss.rules.source import decode_source
    from dss.rules.spelling import KEYWORDS

WORDS = [f" {keyword} " for keyword in sorted(KEYWORDS)]
WORDS += ["<=", ">=", "!=", "...", "..", "{}", "``", '""', "# ", "\r\n", "@abcdef", "count", "mean", "sd", "no_rule"]
WORDS += [
    "1e308",
    "-1e308",
    "5e-324",
    "-0",
    "9007199254740993",
    "0001-01-01",
    "9999-12-31",
    "T23:59:59.999999",
    "+23:59",
]
WORDS += ["\\u0000", "\\ud800", "\\u0301", "\\n", "\u0301", "\xa0", "\x85", "\u2028", "\ufeff", "ß", "İ", "“"]


def check(data):
    try:
        text = decode_source(data)
        ruleset = parse_ruleset(text)
        engine = Engine(ruleset)
    except DssError as error:
        str(error)
        return
    assert parse_ruleset(format_ruleset(ruleset)) == ruleset
    formatted = reformat(text)
    assert reformat(formatted) == formatted
    engine.prepare()
    json.dumps(engine.decide({}).to_dict(), allow_nan=False)
    failed_tests(engine)


if __name__ == "__main__":
    fuzz("rules", check, files("*.rules") + literals("[re]*/test_*.py", "THEN", "INPUT"), WORDS)
