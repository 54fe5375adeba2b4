"""A decision with its explanation."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from operator import itemgetter
from typing import Any

from dss.engine.verdict import Status
from dss.rules.model import Outcome


class Form:
    """All of a decision that does not depend on the case's own values, made once and shared.

    `steps` are (input, dimension, condition), and `sentence` has a slot for the value on each of `slots`.
    """

    __slots__ = ("fields", "pick", "sentence", "steps")

    def __init__(
        self, fields: dict[str, Any], steps: Sequence[tuple[str, int, str]], sentence: str, slots: Sequence[int]
    ) -> None:
        self.fields = fields
        self.steps = steps
        self.sentence = sentence
        self.pick: Callable[[Sequence[Any]], Any] = itemgetter(*slots) if slots else _nothing


def _nothing(_: Sequence[Any]) -> tuple[()]:
    return ()


class _Shared[T]:
    """An attribute that the form holds, and that cannot be changed."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, decision: Decision, owner: type | None = None) -> T:
        value: T = self if decision is None else self._read(decision)
        return value

    def _read(self, decision: Decision) -> Any:
        return decision._form.fields[self._name]


class _Copied[T](_Shared[T]):
    def _read(self, decision: Decision) -> Any:
        return Decision.to_dict(decision).get(self._name, [])


class Decision:
    """The answer for one case. Its attributes are the keys of `to_dict`, and each list or dict is the caller's own."""

    __slots__ = ("_defaulted", "_errors", "_form", "_shown", "_warnings")

    decision = _Shared[Outcome | None]()
    status = _Shared[Status]()
    rule = _Shared[str | None]()
    ruleset = _Shared[str]()
    version = _Shared[str]()
    confidence = _Shared[float | None]()
    path = _Copied[list[dict[str, Any]]]()
    explanation = _Copied[str]()
    probabilities = _Copied[dict[str, float] | None]()
    evidence = _Copied[dict[str, float] | None]()
    possible = _Copied[list[str]]()
    needs = _Copied[list[str]]()
    warnings = _Copied[list[str]]()
    errors = _Copied[list[dict[str, Any]]]()

    def __init__(
        self,
        form: Form,
        shown: Sequence[Any],
        warnings: Sequence[str] = (),
        defaulted: Sequence[tuple[str, int]] = (),
        errors: Sequence[dict[str, Any]] = (),
    ) -> None:
        self._form = form
        self._shown = shown
        self._warnings = warnings
        self._defaulted = defaulted
        self._errors = errors

    def to_dict(self) -> dict[str, Any]:
        """Plain values that are ready for JSON. Only an invalid decision has `errors`."""
        form, shown = self._form, self._shown
        fields = form.fields.copy()
        fields["path"] = path = []
        for name, dimension, condition in form.steps:
            path.append({"input": name, "value": shown[dimension], "condition": condition})
        fields["explanation"] = form.sentence % form.pick(shown)
        if fields["probabilities"] is not None:
            fields["probabilities"] = fields["probabilities"].copy()
        if fields["evidence"] is not None:
            fields["evidence"] = fields["evidence"].copy()
        fields["possible"] = [*fields["possible"]]
        fields["needs"] = [*fields["needs"]]
        fields["warnings"] = [*self._warnings]
        for name, dimension in self._defaulted:
            fields["explanation"] += f"; {name} was not given, so its default ({shown[dimension]}) stood in"
            for step, (_, tested, _) in zip(path, form.steps, strict=True):
                if tested == dimension:
                    step["default"] = True
        if self._errors:
            fields["errors"] = [dict(error) for error in self._errors]
        return fields

    def __eq__(self, other: object) -> bool:
        return self.to_dict() == other.to_dict() if isinstance(other, Decision) else NotImplemented

    def _repr_html_(self) -> str:
        from dss.notebook import decision_html

        return decision_html(self.to_dict())

    def __str__(self) -> str:
        return self.explanation

    def __repr__(self) -> str:
        return f"<Decision {self.decision!r}: {self.status}{f' by {self.rule}' if self.rule else ''}>"


class FullDecision(Decision):
    """A decision that also has `passed` and `what_if`. The first is as long as the file, so it is made on demand."""

    __slots__ = ("_passed", "_what_if")

    def __init__(
        self, plain: Decision, passed: Callable[[], list[dict[str, Any]]], what_if: list[dict[str, Any]]
    ) -> None:
        super().__init__(plain._form, plain._shown, plain._warnings, plain._defaulted, plain._errors)
        self._passed = passed
        self._what_if = what_if

    @property
    def passed(self) -> list[dict[str, Any]]:
        return self._passed()

    @property
    def what_if(self) -> list[dict[str, Any]]:
        return deepcopy(self._what_if)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"passed": self.passed, "what_if": self.what_if}
