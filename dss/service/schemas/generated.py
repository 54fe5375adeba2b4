"""Marshmallow schemas made from a rule file. Their fields describe each input, and leave judging it to the engine."""

from dataclasses import dataclass
from typing import Any

from marshmallow import INCLUDE, Schema, ValidationError, fields, validate, validates_schema

from dss.api import Rules
from dss.rules.model import Input
from dss.rules.values import Kind, format_ordered
from dss.service.limits import MAX_JSON_ROWS
from dss.service.schemas.deciding import Decision

_JSON_TYPES: dict[Kind, dict[str, Any]] = {
    Kind.NUMBER: {"type": "number"},
    Kind.INTEGER: {"type": "integer"},
    Kind.DATE: {"type": "string", "format": "date"},
    Kind.DATETIME: {"type": "string", "format": "date-time"},
    Kind.TEXT: {"type": "string"},
    Kind.LABELS: {"type": "string"},
}


@dataclass(frozen=True, slots=True)
class RuleSetSchemas:
    decide: type[Schema]
    score: type[Schema]
    decision: type[Schema]


def schemas_for(rules: Rules, ignore_extra: bool = False) -> RuleSetSchemas:
    class Judged(Schema):
        class Meta:
            register = False

        @validates_schema(pass_original=True)
        def ask_the_engine(self, _: Any, case: dict[str, Any], **__: Any) -> None:
            errors = rules.decide(case, ignore_extra=ignore_extra).to_dict().get("errors")
            if errors:
                raise ValidationError({error["input"]: [error["message"]] for error in errors})

    # An input's own name may hold a dot, or be one of Schema's attributes.
    case = Judged.from_dict({f"input_{i}": _field(each) for i, each in enumerate(rules.ruleset.inputs)})
    target = rules.ruleset.target
    outcome = {"type": "string", "enum": [*target.labels, None]} if target.labels else {"type": "number"}
    decision = fields.Raw(required=True, allow_none=True, metadata=outcome)
    # Other keys are documented as refused, but it is the engine that refuses them, or matches them with an input.
    cases = fields.List(
        fields.Nested(case, unknown=INCLUDE), required=True, validate=validate.Length(max=MAX_JSON_ROWS)
    )
    return RuleSetSchemas(
        decide=Schema.from_dict({"input": fields.Nested(case, required=True, unknown=INCLUDE)}),
        score=Schema.from_dict({"inputs": cases}),
        decision=Decision.from_dict({"decision": decision}),
    )


def _field(declared: Input) -> fields.Raw:
    about = dict(_JSON_TYPES[declared.kind])
    if declared.labels:
        about |= {"examples": list(declared.labels)} if declared.open else {"enum": [*declared.labels, None]}
    if declared.kind in (Kind.NUMBER, Kind.INTEGER):
        bounds = {"minimum": declared.low, "maximum": declared.high}
        about |= {key: int(bound) if bound % 1 == 0 else bound for key, bound in bounds.items() if bound is not None}
    if declared.default is not None:
        default = declared.default if isinstance(declared.default, str) else format_ordered(declared.default)
        about["description"] = f"If absent, {default}."
    return fields.Raw(data_key=declared.name, allow_none=True, metadata=about)
