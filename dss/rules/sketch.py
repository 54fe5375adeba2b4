"""The declarations that a sketch leaves out, inferred from its rules."""

from collections.abc import Iterator, Sequence

from dss.rules.limits import MAX_INPUTS
from dss.rules.mistakes import Mistake
from dss.rules.spelling import format_value, is_date, read_label
from dss.rules.syntax import AtomSyntax, ConditionSyntax, InputSyntax, RuleSyntax, TargetSyntax, Token, TypeSyntax
from dss.text import fold


def infer_inputs(rules: Sequence[RuleSyntax]) -> list[InputSyntax]:
    """Each input is spelt as at first, and typed by its first constant. The type check then finds any clash."""
    names: dict[str, Token] = {}
    kinds: dict[str, str] = {}
    for rule in rules:
        for atom in _atoms(rule.condition):
            key = _key(atom.name)
            names.setdefault(key, atom.name)
            if len(names) > MAX_INPUTS:
                message = f"the file has more than {MAX_INPUTS:,} inputs"
                raise Mistake(atom.name.start, "limit", message, "Split it, or write fewer inputs.")
            for kind in map(_kind, atom.constants):
                if kinds.setdefault(key, kind) == "DATE" and kind == "DATETIME":
                    kinds[key] = kind
    return [
        InputSyntax(name, name, TypeSyntax(Token(kinds.get(key, "TEXT"), "", name.start)), False, None)
        for key, name in names.items()
    ]


def infer_target(rules: Sequence[RuleSyntax]) -> TargetSyntax:
    """A number if every outcome is one, and otherwise the outcomes and the classes of the evidence."""
    name = rules[0].outcome[0]
    constants = [rule.outcome[1] for rule in rules]
    classes = [token for rule in rules if rule.evidence for token, _ in rule.evidence.weights]
    if all(_kind(token) == "NUMBER" for token in constants) and (not classes or "mean" in map(_key, classes)):
        return TargetSyntax(name, name, TypeSyntax(Token("NUMBER", "", name.start)), ())
    labels: dict[str, Token] = {}
    for token in constants + classes:
        # Quoted here, so that a fault in the token is reported once, where the rule is checked.
        labels.setdefault(_key(token), Token("STRING", format_value(_word(token)), token.start))
    return TargetSyntax(name, name, TypeSyntax(Token("LBRACE", "", name.start), list(labels.values())), ())


def _atoms(condition: ConditionSyntax) -> Iterator[AtomSyntax]:
    pending = [condition]
    while pending:
        node = pending.pop()
        if isinstance(node, AtomSyntax):
            yield node
        else:
            pending.extend(reversed(node.operands))


def _word(token: Token) -> str:
    try:
        return read_label(token.text, token.start)
    except Mistake:
        return token.text


def _key(token: Token) -> str:
    return fold(_word(token))


def _kind(constant: Token) -> str:
    if constant.type != "SCALAR":
        return "TEXT"
    if not is_date(constant.text):
        return "NUMBER"
    return "DATETIME" if ":" in constant.text else "DATE"
