"""What an editor or a form needs, so that it need not know the rule language."""

import re
from contextlib import suppress

from dss.engine.values import wanted
from dss.engine.wording import value_text
from dss.rules.parser import token_patterns
from dss.rules.spelling import KEYWORDS
from dss.service.access import Access
from dss.service.bodies import parse_json, read_body
from dss.service.jobs import authoring as jobs
from dss.service.limits import MAX_CASE_BYTES
from dss.service.operation import RULESET, TEXT, Call, Routes
from dss.service.replies import Refusal, Reply, both_given, json_reply, text_reply
from dss.service.routes.tasks import run_job, stored_text, task_of
from dss.service.schemas import authoring as schemas
from dss.service.schemas import glossary
from dss.service.schemas.common import VersionQuery
from dss.service.schemas.loading import load

routes = Routes()

_HIGHLIGHTED = ("COMMENT", "STRING", "SCALAR", "TAG", "NAME")


@routes.get("/v1/language", Access.PUBLIC, schemas.Language)
def language(call: Call) -> Reply:
    """The keywords and tokens of the rule language, and the API's terms in plain words."""
    # A possessive repeat only saves time, and JavaScript has none.
    tokens = {kind.lower(): re.sub(r"(?<=[*+?])\+", "", token_patterns()[kind]) for kind in _HIGHLIGHTED}
    statuses = {status: term._asdict() for status, term in glossary.STATUSES.items()}
    states = {state.value: term._asdict() for state, term in glossary.STATES.items()}
    terms = {"statuses": statuses, "states": states, "sources": glossary.SOURCES}
    return json_reply({"keywords": sorted(KEYWORDS), "tokens": tokens, **terms})


@routes.get(f"{RULESET}/declarations", Access.DECIDE, schemas.Declarations, query=VersionQuery)
def declarations(call: Call, name: str) -> Reply:
    """The inputs and the target, as a form needs them."""
    rules = call.rules(name)
    inputs = [
        {
            "name": declared.name,
            "type": declared.kind,
            "labels": declared.labels,
            "open": declared.open,
            "default": None if declared.default is None else value_text(declared.default),
            "wanted": wanted(declared),
            "tested": declared.name in rules.engine.tested,
        }
        for declared in rules.ruleset.inputs
    ]
    target = jobs.described_target(rules)
    return json_reply({"ruleset": name, "version": rules.version, "inputs": inputs, "target": target})


@routes.get(f"{RULESET}/rules", Access.READ, schemas.RuleList, query=schemas.RulesQuery)
def get_rules(call: Call, name: str) -> Reply:
    """The rules of the live version in their order, each with its evidence."""
    return run_job(call, jobs.list_rules, task_of(call, name), call.text(name))


@routes.post(f"{RULESET}/rules", Access.READ, schemas.RuleList, optional=TEXT, query=schemas.RulesQuery)
def list_rules(call: Call, name: str) -> Reply:
    """The same for an unsaved text."""
    task = task_of(call, name, "text")
    return run_job(call, jobs.list_rules, task, stored_text(call, task))


@routes.post(f"{RULESET}/complete", Access.READ, schemas.Completion, query=schemas.PlaceQuery, optional=TEXT)
def complete(call: Call, name: str) -> Reply:
    """The inputs, labels and keywords that may be typed at a place in an unsaved text."""
    return run_job(call, jobs.complete, task_of(call, name, "text"))


@routes.post(f"{RULESET}/diff/lines", Access.READ, schemas.ChangedLines, query=schemas.LinesQuery, optional=TEXT)
def diff_lines(call: Call, name: str) -> Reply:
    """The lines that an unsaved text, or another version, adds and removes."""
    task, query = task_of(call, name, "text"), call.query
    if task.body and "new" in query:
        raise both_given("a text", "new")
    new = call.text(name, query.get("new")) if query and not task.body else None
    return run_job(call, jobs.changed_lines, task, call.text(name, query.get("old")), new)


@routes.post(f"{RULESET}/merge", Access.READ, schemas.Merged, query=schemas.MergeQuery, optional=TEXT)
def merge(call: Call, name: str) -> Reply:
    """An unsaved text together with what has gone live since its `base`. Nothing goes live."""
    base = call.text(name, call.query["base"]) if "base" in call.query else None
    return run_job(call, jobs.merge, task_of(call, name, "text"), base, call.text(name))


@routes.post(f"{RULESET}/tests", Access.READ, schemas.Tested, query=VersionQuery, body=schemas.TestRequest)
def add_test(call: Call, name: str) -> Reply:
    """The live text with a TEST that expects the answer which a case gets now. Nothing goes live."""
    text, document = call.text(name), parse_json(read_body(call.request, MAX_CASE_BYTES))
    asked = load(schemas.TestRequest(), document, "bad-body", 'Send {"title": "...", "input": {"NAME": VALUE, ...}}.')
    return run_job(call, jobs.add_test, task_of(call, name), text, asked["title"], asked["input"])


@routes.get(f"{RULESET}/file", Access.ADMIN, TEXT)
def get_file(call: Call, name: str) -> Reply:
    """The text of the rule set's file as it is now, so that a rejected one can be mended."""
    call.check_name(name)
    with suppress(OSError):
        if (saved := call.service.catalog.folder.read(name)) and saved.version:
            return text_reply(saved.text, "text/plain")
    raise Refusal(404, "no-file", "the rule set has no file that can be read as text", "See /v1/rulesets.")
