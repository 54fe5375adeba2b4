"""The limits on a rule file. Each sits well above what the learner writes from a large table."""

MAX_BYTES = 128 * 2**20
MAX_RULES = 500_000
MAX_INPUTS = 100_000
MAX_TESTS = 100_000
MAX_COMMENTS = 1_000_000
# Of one list, such as the labels of a set.
MAX_ITEMS = 1_000_000
# Of one AND or OR. They take longer to read than labels, and a refusal should come soon.
MAX_OPERANDS = 100_000
# Of NOT, AND and OR inside one another. Code that walks a condition may recurse this deep.
MAX_NESTING = 100
# Of errors reported in one run.
MAX_PROBLEMS = 1_000
