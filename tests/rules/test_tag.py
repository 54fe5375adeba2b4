"""Stored files depend on these values. If a test here fails, mend the code and never the test."""

import numpy as np
import pytest

from dss.rules.conditions import Compare
from dss.rules.parser import parse_ruleset
from dss.rules.tag import canonical_form, evidence_tag

PINNED = [
    ("IF TRUE THEN x = yes", 'and()=>"yes"', "e80934"),
    ("ELSE x = 7", "and()=>7.0", "c15924"),
    ("IF age < 18 THEN x = decline", '<("age",18.0)=>"decline"', "97e535"),
    (
        "IF 18 <= age < 65 AND housing IN (rent, own) THEN x = approve",
        'and(<("age",65.0),=("housing","own","rent"),>=("age",18.0))=>"approve"',
        "640d16",
    ),
    (
        "IF NOT (a IS MISSING OR b IS NOT MISSING AND c NOT IN (9, 10)) THEN x = y",
        'not(or(and(!=("c",10.0,9.0),present("b")),missing("a")))=>"y"',
        "8ae4ea",
    ),
    ("IF a IN (-0, 1e16, 0.00001, 0.1) THEN x = -2.5", '=("a",0.0,0.1,1e+16,1e-05)=>-2.5', "f4eb09"),
    (r'IF Trời = "😀\"\n/" THEN x = "Có"', r'=("Tr\u1eddi","\ud83d\ude00\"\n/")=>"C\u00f3"', "029ec6"),
    ("IF day <= 1969-12-31 THEN x = y", '<=("day",d-1)=>"y"', "9be1ae"),
    ("IF at > 9999-12-31T23:59:59.999999Z THEN x = y", '>("at",t253402300799999999)=>"y"', "ab7609"),
]


def tag_of(text):
    (rule,) = parse_ruleset(text).rules
    return evidence_tag(rule.condition, rule.outcome)


@pytest.mark.parametrize(("text", "form", "tag"), PINNED)
def test_the_form_never_changes(text, form, tag):
    (rule,) = parse_ruleset(f"{text} EVIDENCE {{}} @{tag}").rules
    assert canonical_form(rule.condition, rule.outcome) == form
    assert rule.learned


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ('RULE r: IF b IN ("u") AND (a < 2.0 AND a >= 1e0) THEN renamed = "y" BECAUSE "why"', True),
        ("IF 1 < a < 2 AND b = u THEN x = y", False),
        ("IF 1 <= a < 2.0000000000000004 AND b = u THEN x = y", False),
        ("IF 1 <= a < 2 OR b = u THEN x = y", False),
        ("IF 1 <= a < 2 AND b != u THEN x = y", False),
        ("IF 1 <= a < 2 AND b = u THEN x = z", False),
    ],
)
def test_only_a_change_of_conditions_or_outcome_changes_the_tag(text, same):
    assert (tag_of(text) == tag_of("IF 1 <= a < 2 AND b = u THEN x = y")) is same


def test_numpys_scalars_are_tagged_as_plain_ones():
    assert evidence_tag(Compare("a", "<", np.float64(2)), np.str_("y")) == tag_of("IF a < 2 THEN x = y")
