"""Carries a person's work from an old rule file over to newly learned rules."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from dss.analysis.keep.declarations import kept_inputs, kept_target
from dss.engine.wording import listed
from dss.rules.model import Rule, RuleSet
from dss.rules.tag import canonical_form

log = logging.getLogger("dss")


def keeping(old: RuleSet, new: RuleSet) -> RuleSet:
    """The policies, declarations, tests and comments of `old`, around the rules of `new`."""
    # Stale evidence goes: undoing the edit would make it fresh, in a rule that belongs to no tree any more.
    policies = [replace(rule, evidence=None, tag=None) for rule in old.rules if not rule.learned]
    closing = [policies.pop()] if policies and policies[-1].otherwise else []
    learned = _succeeding(old, [rule for rule in new.rules if not (closing and rule.otherwise)], closing)
    first = next((i for i, rule in enumerate(old.rules) if rule.learned), len(old.rules))
    below = zip(old.rule_names()[first:], old.rules[first:], strict=True)
    if raised := [name for name, rule in below if not rule.learned and not rule.otherwise]:
        log.warning("moved %s above the learned rules", listed(raised, most=6))
    return replace(
        old,
        title=old.title or new.title,
        inputs=kept_inputs(old, new),
        target=kept_target(old.target, new.target),
        rules=(*policies, *learned),
    )


def _succeeding(old: RuleSet, rules: Sequence[Rule], closing: list[Rule]) -> list[Rule]:
    """A rule with the conditions of an old learned one takes its name and notes. No other name is used again."""
    former = [(name, rule) for name, rule in zip(old.rule_names(), old.rules, strict=True) if rule.learned]
    heading: tuple[str, ...] = ()
    gaps: tuple[int, ...] = ()
    if former:
        # What stands above the first learned rule heads them all, but for a comment that sits right on a survivor.
        name, rule = former[0]
        survives = any(_key(each) == _key(rule) for each in rules)
        size = max(rule.gaps, default=-1) + 1 if survives else len(rule.comments)
        heading, gaps = rule.comments[:size], rule.gaps
        former[0] = name, replace(rule, comments=rule.comments[size:], gaps=())
    positions = {_key(rule): i for i, (_, rule) in reversed(list(enumerate(former)))}
    taken = [int(name[1:]) for name in old.rule_names() if re.fullmatch("r[0-9]{1,18}", name)]
    numbers = count(max(taken, default=0) + 1)
    left, result = dict(enumerate(former)), []
    for rule in rules:
        position = positions.pop(_key(rule), -1)
        if position < 0:
            result.append(rule if rule.otherwise else replace(rule, name=f"r{next(numbers)}"))
            continue
        name, before = left.pop(position)
        after = replace(before, condition=rule.condition, outcome=rule.outcome, evidence=rule.evidence, tag=rule.tag)
        if before.because and before.outcome != rule.outcome:
            note = f"When {name} decided otherwise, its reason was: {before.because}"
            after = replace(after, because=None, comments=(*after.comments, note))
        result.append(after)
    result += closing
    orphans = [line for name, rule in left.values() for line in _notes(name, rule)]
    if orphans:
        heading += tuple(orphans)
        gaps += (len(heading) - 1,)
    if heading:
        top = result[0]
        gaps += tuple(len(heading) + gap for gap in top.gaps)
        result[0] = replace(top, comments=heading + top.comments, gaps=gaps)
    return result


def _key(rule: Rule) -> tuple[bool, str]:
    return rule.otherwise, canonical_form(rule.condition, "")


def _notes(name: str, rule: Rule) -> list[str]:
    notes = [*rule.comments, *(remark.text for remark in rule.remarks), *filter(None, [rule.because])]
    return [f"From {name}, which is no longer learned:", *notes] if notes else []
