"""compact: a short ordered list of rules, fitted by local search to the table and to a forest's view of it."""

from marshmallow import Schema, fields, validate

from dss.plugin.algorithms import Algorithm, Dataset, Options, RuleSet, option


class CompactOptions(Schema):
    max_rules = option(fields.Integer, None, "the most rules, counting ELSE", validate.Range(1))
    brevity = option(fields.Float, 1, "the price of a condition; lower gives longer lists", validate.Range(0.1, 100))
    sizes = option(fields.Boolean, False, "show the cross-validated error of shorter lists")
    seed = option(fields.Integer, 0, "for whatever is drawn at random", validate.Range(0, 2**32 - 1))


def learn(data: Dataset, options: Options) -> RuleSet:
    from dss_plugins.algorithms.compact.learning import learn_list

    return learn_list(data, options)


COMPACT = Algorithm(
    "compact", "A short ordered list of rules with ELSE; keeps to --max-rules.", learn, CompactOptions, trees=False
)
