"""Rules as a PMML 4.4 tree of one level. Unlike a RuleSetModel, that can answer null for a guard, and hold numbers."""

import re
import sys
from datetime import datetime
from itertools import count
from xml.etree.ElementTree import Element, indent, tostring

from dss.plugin.exporters import (
    BLANK,
    And,
    Between,
    Compare,
    Condition,
    Input,
    Kind,
    Member,
    Missing,
    Options,
    Or,
    Rules,
    Spellings,
    Statement,
    Step,
    Value,
    cannot_express,
    comment,
    gap_marks,
    steps,
    unseen,
    value_text,
)

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_TYPES = {Kind.DATE: "date", Kind.DATETIME: "dateTime", Kind.TEXT: "string", Kind.LABELS: "string"}
_OPERATORS = {
    "=": "equal",
    "!=": "notEqual",
    "<": "lessThan",
    "<=": "lessOrEqual",
    ">": "greaterThan",
    ">=": "greaterOrEqual",
}
_PADDING = r"^[\s\p{Z}]+|[\s\p{Z}]+$"


def export(rules: Rules, options: Options) -> str:
    document = _Writer(rules).document()
    indent(document)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(document, "unicode")}\n'


def _tag(tag: str, /, *children: Element, text: str | None = None, **attributes: str) -> Element:
    element = Element(tag, attributes)
    element.extend(children)
    element.text = text
    return element


def _apply(function: str, *arguments: Element | str, **attributes: str) -> Element:
    parts = (_tag("Constant", text=each, dataType="string") if isinstance(each, str) else each for each in arguments)
    return _tag("Apply", *parts, function=function, **attributes)


def _junction(operator: str, operands: list[Element]) -> Element:
    if len(operands) < 2:
        return operands[0] if operands else _tag("True" if operator == "and" else "False")
    return _tag("CompoundPredicate", *operands, booleanOperator=operator)


def _kind(kind: Kind) -> dict[str, str]:
    return {"optype": "continuous" if kind.ordered else "categorical", "dataType": _TYPES.get(kind, "double")}


def _escaped(text: str) -> str:
    """For a regular expression, in a form that XML can hold."""
    return "".join(char if char.isalnum() or char > "\uffff" else f"\\u{ord(char):04x}" for char in text)


def _prose(text: str) -> str:
    return _NOT_XML.sub("", comment(text))


def _withheld(predicate: Element) -> Element:
    """A node none of whose children holds, so that the prediction is null."""
    return _tag("Node", predicate, _tag("Node", _tag("False")))


class _Writer:
    def __init__(self, rules: Rules) -> None:
        self._rules, self._target = rules, rules.ruleset.target
        self._inputs = {declared.name: declared for declared in rules.ruleset.inputs}
        # What an error is to point at.
        self._at: Statement | None = None
        self._taken = {*self._inputs, self._target.name}
        self._derived: list[Element] = []
        # For each label or text that matters: the derived field that holds it trimmed and lowered, and its forms.
        self._words: dict[str, tuple[str, Spellings]] = {}

    def document(self) -> Element:
        rules, target = self._rules, self._target
        fields, faults = [], []
        for declared in rules.ruleset.inputs:
            self._at = declared
            fields.append(self._field(declared))
            faults += self._faults(declared)
        self._at = target
        classes = (_tag("Value", value=self._text(label)) for label in target.labels)
        fields.append(_tag("DataField", *classes, name=self._text(target.name), **_kind(target.kind)))
        nodes = [_withheld(_junction("or", faults)), *map(self._node, steps(rules))]
        used = (_tag("MiningField", name=name) for name in self._inputs)
        model = _tag(
            "TreeModel",
            _tag("MiningSchema", *used, _tag("MiningField", name=target.name, usageType="target")),
            _tag("LocalTransformations", *self._derived),
            _tag("Node", _tag("True"), *nodes),
            modelName=_prose(rules.name),
            functionName="regression" if target.kind.ordered else "classification",
            missingValueStrategy="none",
            noTrueChildStrategy="returnNullPrediction",
        )
        title = _prose(rules.ruleset.title or rules.name)
        header = _tag("Header", _tag("Application", name="dss"), description=title, modelVersion=rules.version)
        dictionary = _tag("DataDictionary", *fields, numberOfFields=str(len(fields)))
        return _tag("PMML", header, dictionary, model, xmlns="http://www.dmg.org/PMML-4_4", version="4.4")

    def _field(self, declared: Input) -> Element:
        gaps = [] if not declared.kind.ordered else [""] if declared.kind in _TYPES else ["", "NaN"]
        missing = (_tag("Value", value=gap, property="missing") for gap in gaps)
        return _tag("DataField", *missing, name=self._text(declared.name), **_kind(declared.kind))

    def _node(self, step: Step) -> Element:
        self._at = step.rule
        predicate = self._predicate(step.condition)
        node = _withheld(predicate) if step.outcome is None else _tag("Node", predicate, score=self._text(step.outcome))
        node.insert(0, _tag("Extension", extender="dss", name="note", value=_prose(step.note)))
        return node

    def _faults(self, declared: Input) -> list[Element]:
        """Predicates for a value that is invalid, or that cannot be read for sure."""
        name = declared.name
        if declared.kind in (Kind.NUMBER, Kind.INTEGER):
            low = -sys.float_info.max if declared.low is None else declared.low
            high = sys.float_info.max if declared.high is None else declared.high
            faults = [Compare(name, "<", low), Compare(name, ">", high)]
            if declared.kind is Kind.INTEGER:
                fraction = _apply("modulo", _tag("FieldRef", field=name), _tag("Constant", text="1", dataType="double"))
                faults.append(Compare(self._derive(f"fraction of {name}", fraction, "double"), "!=", 0.0))
            return [*map(self._predicate, faults)]
        closed = declared.kind is Kind.LABELS and not declared.open
        if declared.kind.ordered or not (closed or name in self._rules.engine.tested):
            return []
        spellings = Spellings(self._rules, name, [str.lower])
        key = _apply("replace", _tag("FieldRef", field=name), _PADDING, "", mapMissingTo="")
        if marks := "|".join(map(_escaped, gap_marks(self._rules, name))):
            key = _apply("replace", key, f"^({marks})$", "")
        key = _apply("lowercase", key) if spellings.lowered else key
        for old, new in spellings.swaps.items():
            key = _apply("replace", key, old, new)
        field = self._derive(f"spelling of {name}", key, "string")
        self._words[name] = field, spellings
        if declared.kind is Kind.TEXT:
            rare = self._derive(f"{name} is a rare spelling", self._rare_spelling(field, spellings), "boolean")
            unusual = self._among(field, [*spellings.known, BLANK], True)
            return [_junction("and", [unusual, self._predicate(Compare(rare, "=", "true"))])]
        return [self._predicate(Member(name, (*declared.labels, BLANK), negated=True))] if closed else []

    def _rare_spelling(self, field: str, spellings: Spellings) -> Element:
        plain, odd = spellings.alphabet()
        patterns = f"[^{_escaped(plain)}]", f"^[{_escaped(plain + odd + unseen())}]*$"
        return _apply("and", *(_apply("matches", _tag("FieldRef", field=field), each) for each in patterns))

    def _derive(self, wish: str, expression: Element, data_type: str) -> str:
        name = next(name for n in count() if (name := wish + "'" * n) not in self._taken)
        self._taken.add(name)
        optype = "continuous" if data_type == "double" else "categorical"
        self._derived.append(_tag("DerivedField", expression, name=name, optype=optype, dataType=data_type))
        return name

    def _predicate(self, condition: Condition) -> Element:
        if isinstance(condition, And | Or):
            return _junction("and" if isinstance(condition, And) else "or", [*map(self._predicate, condition.operands)])
        if isinstance(condition, Between):
            low = Compare(condition.input, ">=" if condition.low_closed else ">", condition.low)
            high = Compare(condition.input, "<=" if condition.high_closed else "<", condition.high)
            return self._predicate(And((low, high)))
        if isinstance(condition, Missing):
            return _tag("SimplePredicate", field=condition.input, operator=f"is{'Not' * condition.negated}Missing")
        if isinstance(condition, Compare):
            operator, value = _OPERATORS[condition.operator], self._text(condition.value)
            return _tag("SimplePredicate", field=condition.input, operator=operator, value=value)
        assert isinstance(condition, Member)
        if condition.input not in self._words:
            return self._among(condition.input, list(condition.values), condition.negated)
        field, spellings = self._words[condition.input]
        return self._among(field, [*spellings.of(condition.values)], condition.negated)

    def _among(self, field: str, values: list[Value], negated: bool) -> Element:
        # An Array has no sure way to hold a blank, a quote or a backslash.
        plain = [each for each in values if isinstance(each, str) and re.fullmatch(r'[^"\\\x00-\x1f]+', each)]
        listed = set(plain if len(plain) > 1 else ())
        tests = [self._predicate(Compare(field, "!=" if negated else "=", v)) for v in values if v not in listed]
        if listed:
            array = _tag("Array", text=" ".join(f'"{self._text(each)}"' for each in plain), type="string")
            tests.insert(0, _tag("SimpleSetPredicate", array, field=field, booleanOperator=f"is{'Not' * negated}In"))
        return _junction("and" if negated else "or", tests)

    def _text(self, value: Value) -> str:
        text = value.replace(tzinfo=None).isoformat() if isinstance(value, datetime) else value_text(value)
        if found := _NOT_XML.search(text):
            raise cannot_express(self._rules, self._at, f"XML cannot hold {found[0]!r}", "Spell the word without it.")
        return text
