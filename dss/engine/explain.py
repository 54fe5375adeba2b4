"""Puts a verdict into words and fields: the path, the sentence, and what to find out next."""

from collections.abc import Sequence
from typing import Any

from dss.engine.decision import Form
from dss.engine.index import Point
from dss.engine.layout import Layout
from dss.engine.needs import needed
from dss.engine.paths import Step, Trail, Trails
from dss.engine.splits import weight_of
from dss.engine.verdict import Verdict
from dss.engine.wording import cases, listed, literal, percent, plain_number, record, rounded, value_text
from dss.rules.model import Evidence, Outcome, Spread

_FEW = 4


class Explainer:
    def __init__(self, layout: Layout, name: str, version: str) -> None:
        self._layout = layout
        self._trails = Trails(layout.space)
        self._by_rule: list[Trail | None] = [None] * len(layout.rules)
        self._blank: dict[str, Any] = {
            "decision": None,
            "status": "invalid",
            "rule": None,
            "ruleset": name,
            "version": version,
            "path": (),
            "explanation": "",
            "confidence": None,
            "probabilities": None,
            "evidence": None,
            "possible": (),
            "needs": (),
            "warnings": (),
        }

    def invalid(self, errors: Sequence[dict[str, Any]]) -> Form:
        reasons = "; ".join(error["message"] for error in errors[:_FEW])
        more = f"; and {len(errors) - _FEW:,} more" if len(errors) > _FEW else ""
        return Form(self._blank, (), literal(f"no decision, because {reasons}{more}"), ())

    def trail(self, rule: int) -> Trail:
        trail = self._by_rule[rule]
        if trail is None:
            trail = self._by_rule[rule] = self._trails.of(self._layout.rules[rule].condition)
        return trail

    def form(self, verdict: Verdict, point: Point) -> Form:
        """Also leaves the form on the verdict, if it suits every case that has this verdict."""
        layout = self._layout
        steps, lasting = self._shared_steps(verdict.possible or _as_tuple(verdict.rule), point)
        needs = needed(layout, verdict) if verdict.possible else []
        fields = self._blank | {
            "decision": verdict.outcome,
            "status": verdict.status,
            "confidence": verdict.confidence,
            "probabilities": verdict.chances,
            "evidence": _evidence_fields(verdict.evidence),
            "needs": [layout.inputs[d] for d in needs],
        }
        if verdict.rule is None:
            fields["possible"] = list(map(layout.names.__getitem__, verdict.possible))
        else:
            fields["rule"] = layout.names[verdict.rule]
        form = Form(
            fields,
            [(step.input, step.dimension, step.condition) for step in steps],
            self._sentence(verdict, [step.phrase for step in steps], needs),
            [step.dimension for step in steps if step.shows_value],
        )
        if lasting:
            verdict.form = form
        return form

    def _shared_steps(self, rules: Sequence[int], point: Point) -> tuple[Sequence[Step], bool]:
        """The known steps that all the rules have, and whether no OR had a say in them."""
        if not rules:
            return (), True
        first = self.trail(rules[0])
        steps: Sequence[Step] = first.held(point)
        lasting = first.steps is not None
        # The last rule is the least like the first, so going backwards soonest leaves nothing to compare.
        for rule in rules[:0:-1]:
            if not steps:
                break
            trail = self.trail(rule)
            lasting = lasting and trail.steps is not None
            theirs = trail.held(point) if trail.steps is None else trail.steps
            steps = list(filter(theirs.__contains__, steps))
        return steps, lasting

    def _sentence(self, verdict: Verdict, phrases: list[str], needs: list[int]) -> str:
        """`phrases` have slots, so all else in the sentence goes through `literal`."""
        if verdict.status == "no_rule":
            return "no decision, because no rule covers this case"
        if verdict.outcome is not None and verdict.status == "decided":
            return self._decided(verdict, verdict.outcome, phrases)
        if verdict.outcome is None:
            opening, outlook = "no decision yet, because", self._alternatives(verdict)
        else:
            shown = verdict.outcome if isinstance(verdict.outcome, str) else f"about {rounded(verdict.outcome)}"
            opening, outlook = f"{shown} is the best estimate, given that", self._odds(verdict)
        known = f"{listed(phrases)} but " if phrases else ""
        rest = f"{self._doubt(verdict, needs)}; {outlook}{self._next(verdict, needs)}"
        return f"{literal(opening)} {known}{literal(rest)}"

    def _decided(self, verdict: Verdict, outcome: Outcome, phrases: list[str]) -> str:
        reasons = listed(phrases + [literal(each) for each in self._certainty(verdict, bool(phrases))])
        rules = [self._layout.rules[rule] for rule in verdict.possible or _as_tuple(verdict.rule)]
        remarks = f" ({'; '.join(why)})" if (why := [rule.because for rule in rules if rule.because][:_FEW]) else ""
        if verdict.rule is not None and verdict.evidence is not None:
            remarks += f"; {record(verdict.evidence, outcome)}{self._cost(verdict)}"
        elif verdict.evidence:
            remarks += f"; {self._odds(verdict)}"
        return f"{literal(value_text(outcome))}, because {reasons}{literal(remarks)}"

    def _certainty(self, verdict: Verdict, has_path: bool) -> list[str]:
        """Why a case is decided, where its path does not say it all."""
        layout = self._layout
        tested = {d for box in verdict.boxes for d in layout.boxes[box]}
        open_ = [layout.inputs[d] for d in verdict.unknown if d in tested]
        whatever = f", whatever {listed(open_, most=_FEW)} may be" if open_ else ""
        if verdict.rule is None:
            return [f"every rule that could apply ({self._names(verdict.possible)}) says so{whatever}"]
        if whatever:
            return [f"rule {layout.names[verdict.rule]} holds{whatever}"]
        if has_path:
            return []
        return ["no earlier rule holds" if verdict.rule else "the first rule always holds"]

    def _doubt(self, verdict: Verdict, needs: list[int]) -> str:
        inputs = self._layout.inputs
        absent = [inputs[d] for d in needs if d not in verdict.new]
        new = [inputs[d] for d in needs if d in verdict.new]
        doubts = []
        if absent:
            doubts.append(f"{listed(absent, most=_FEW)} {'is' if len(absent) == 1 else 'are'} not known")
        if new:
            doubts.append(f"{listed(new, most=_FEW)} {'has a new label' if len(new) == 1 else 'have new labels'}")
        return " and ".join(doubts) or "not enough is known"

    def _alternatives(self, verdict: Verdict) -> str:
        layout = self._layout
        by_outcome: dict[Outcome, list[int]] = {}
        for rule in sorted({*verdict.possible, *verdict.guards}):
            by_outcome.setdefault(layout.outcomes[rule], []).append(rule)
        options = []
        for outcome, rules in by_outcome.items():
            because = layout.rules[rules[0]].because if len(rules) == 1 else None
            options.append(f"{value_text(outcome)} ({self._names(rules)}{f': {because}' if because else ''})")
        answer = f"the answer could be {listed(options, 'or', _FEW)}"
        if verdict.gap:
            return f"{answer}, or no rule may apply"
        if verdict.guards and len(options) == 1:
            return f"{answer}, but a policy never decides on a label that it does not know"
        return answer

    def _odds(self, verdict: Verdict) -> str:
        weight = weight_of(verdict.evidence or {})
        basis = cases(weight, "past") if weight else "the nearest past cases"
        if verdict.chances is None:
            return f"this is the weighted mean over {basis}"
        chance = percent(verdict.chances.get(str(verdict.outcome), 0.0))
        return f"going by {basis}, the chance of {verdict.outcome} is {chance}{self._cost(verdict)}"

    def _cost(self, verdict: Verdict) -> str:
        """Why an outcome that is not the likeliest was chosen, if the costs are why."""
        chances, costs, outcome = verdict.chances, self._layout.target.costs, str(verdict.outcome)
        if not chances or not costs:
            return ""
        likeliest = max(chances, key=chances.__getitem__)
        own, theirs = costs.get(outcome, 1.0), costs.get(likeliest, 1.0)
        if likeliest == outcome or not theirs or chances.get(outcome, 0.0) * own < chances[likeliest] * theirs:
            return ""
        # With a third class, the two that compete share only what it leaves.
        even = theirs / (own + theirs) * (chances.get(outcome, 0.0) + chances[likeliest])
        why = f"missing {outcome} costs {rounded(own / theirs)} times as much as missing {likeliest}"
        return (
            f", {'above' if chances.get(outcome, 0.0) > even + 1e-9 else 'at'} the {percent(even)} break-even ({why})"
        )

    def _next(self, verdict: Verdict, needs: list[int]) -> str:
        if not needs:
            return ""
        name = self._layout.inputs[needs[0]]
        action = f"check the spelling of {name} or declare its label" if needs[0] in verdict.new else f"find out {name}"
        return f"; {action} {'first' if len(needs) > 1 else 'to settle it'}"

    def _names(self, rules: Sequence[int]) -> str:
        return listed(list(map(self._layout.names.__getitem__, rules)), most=_FEW)


def _as_tuple(rule: int | None) -> tuple[int, ...]:
    return () if rule is None else (rule,)


def _evidence_fields(evidence: Evidence | None) -> dict[str, float] | None:
    if evidence is None:
        return None
    if isinstance(evidence, Spread):
        return {"count": plain_number(evidence.count), "mean": evidence.mean, "sd": evidence.sd}
    return {label: plain_number(weight) for label, weight in evidence.items()}
