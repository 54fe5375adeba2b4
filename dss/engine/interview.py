"""Which input to ask a person for next."""

from collections.abc import Mapping
from typing import Any

from dss.engine.engine import Engine
from dss.engine.needs import needed
from dss.rules.model import Input


def next_question(engine: Engine, case: Mapping[str, Any]) -> Input | None:
    """The most useful input that a valid case does not name, or None if no answer could change the outcome.

    An input that the case names with a blank stays unknown. Until then it is neither missing nor at its default.
    """
    space = engine.layout.space
    point, _, new = engine.locate(case)
    unasked = engine.tested.difference(map(engine.match_input, case))
    inputs = [*engine.ruleset.inputs, *(space.axes[space.dimensions[name]].input for name in space.missing)]
    point = [None if declared.name in unasked else place for declared, place in zip(inputs, point, strict=True)]
    verdict = engine.judge.settle(point, new)
    needs = needed(engine.layout, verdict) if verdict.possible else []
    return next((inputs[d] for d in needs if inputs[d].name in unasked), None)
