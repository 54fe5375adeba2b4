"""Deciding one case, or many."""

import codecs
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from dss.api import Rules
from dss.errors import DataError
from dss.service.access import Access
from dss.service.bodies import line_break_hint, parse_json, read_body
from dss.service.jobs.tables import weigh
from dss.service.limits import MAX_BATCH_BYTES, MAX_CASE_BYTES, MAX_JSON_ROWS, MAX_NOTICE_BYTES
from dss.service.operation import RULESET, Call, Routes
from dss.service.replies import (
    JSON,
    NOTICES_HEADER,
    STATUSES_HEADER,
    VERSION_HEADER,
    Refusal,
    Reply,
    both_given,
    json_reply,
    text_reply,
)
from dss.service.schemas import deciding as schemas
from dss.service.schemas.generated import schemas_for
from dss.service.schemas.loading import load
from dss.text import NameIndex

if TYPE_CHECKING:
    from dss.data.source import Upload

routes = Routes()

# Workbooks, Parquet and gzip. A few kilobytes of these can unpack to gigabytes, in a process that others wait on.
_PACKED = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1", b"\x1f\x8b")


@routes.post(
    f"{RULESET}/decide", Access.DECIDE, schemas.Decision, query=schemas.DecideQuery, body=schemas.DecideRequest
)
def decide(call: Call, name: str) -> Reply:
    """Decide one case, and say why."""
    rules, ignore_extra = call.rules(name), "extra" in call.query
    document = parse_json(read_body(call.request, MAX_CASE_BYTES))
    # Loading a schema costs more than deciding, and of a body in this shape it would only ask the engine.
    if type(document) is not dict or len(document) != 1 or type(document.get("input")) is not dict:
        hint = 'Send {"input": {"NAME": VALUE, ...}}.'
        load(schemas_for(rules, ignore_extra).decide(), document, "bad-body", hint)
    case = document["input"]
    answer = rules.decide(case, full="explain" in call.query, ignore_extra=ignore_extra).to_dict()
    if call.service.recorder:
        _record(call, rules, [case], [answer])
    call.service.metrics.count_decisions(name, answer["status"])
    if answer["status"] == "invalid":
        members = {key: answer[key] for key in ("errors", "ruleset", "version", "id") if key in answer}
        raise Refusal(422, "invalid", answer["errors"][0]["message"], **members)
    return json_reply(answer)


@routes.post(
    f"{RULESET}/score",
    Access.DECIDE,
    {JSON: schemas.Decisions, "text/csv": None},
    query=schemas.ScoreQuery,
    optional={JSON: schemas.ScoreRequest, "text/csv": None},
)
def score(call: Call, name: str) -> Reply:
    """Decide many cases with one version. An invalid case marks only its own row. CSV gives CSV."""
    rules, body = call.rules(name), read_body(call.request, MAX_BATCH_BYTES)
    stored = _stored_table(call, body)
    if body.startswith(_PACKED):
        hint = "Send it as CSV, or put it in /v1/tables and name it with ?table=."
        raise Refusal(415, "packed", "this route takes no compressed table as its body", hint)
    if stored and stored.content.startswith(_PACKED):
        weighed = call.service.offload.run(partial(weigh, stored, call.query))
        if weighed.status_code != 200:
            return weighed
    media_type, start = call.request.mimetype, body[:1024].removeprefix(codecs.BOM_UTF8).lstrip()[:1]
    is_json = media_type.endswith("json") or (media_type != "text/csv" and start in (b"{", b"[", b""))
    reply, statuses = (
        _score_json(call, rules, body) if is_json and not stored else _score_csv(call, rules, body, stored)
    )
    for status, count in statuses.items():
        call.service.metrics.count_decisions(name, status, count)
    reply.headers[VERSION_HEADER] = rules.version
    reply.headers[STATUSES_HEADER] = json.dumps(+statuses)
    return reply


def _stored_table(call: Call, body: bytes) -> Upload | None:
    if (table := call.table()) is None:
        return None
    if body:
        raise both_given("a body", "table")
    if table.about()["bytes"] > MAX_BATCH_BYTES:
        detail = f"the table is over this route's limit of {MAX_BATCH_BYTES:,} bytes"
        raise Refusal(413, "too-large", detail, "Send it in parts, or use `dss score`.")
    return table.upload()


def _score_json(call: Call, rules: Rules, body: bytes) -> tuple[Reply, Counter[str]]:
    document = parse_json(body)
    cases = document.get("inputs") if type(document) is dict else None
    if type(cases) is list and len(cases) > MAX_JSON_ROWS:
        detail = f"a JSON batch holds up to {MAX_JSON_ROWS:,} cases"
        raise Refusal(413, "too-many-rows", detail, "Send it in parts, or as CSV.")
    if type(cases) is not list or len(document) != 1 or any(type(case) is not dict for case in cases):
        load(schemas.ScoreRequest(), document, "bad-body", 'Send {"inputs": [{"NAME": VALUE, ...}, ...]}.')
    ignore_extra = "extra" in call.query
    answers = [rules.engine.decide(case, ignore_extra=ignore_extra).to_dict() for case in document["inputs"]]
    if "probability" in call.query:
        _add_probability(rules, call.query["probability"], answers)
    _record(call, rules, document["inputs"], answers)
    reply = json_reply({"ruleset": rules.name, "version": rules.version, "decisions": answers})
    return reply, Counter(answer["status"] for answer in answers)


def _add_probability(rules: Rules, name: str, answers: list[dict[str, Any]]) -> None:
    labels = rules.ruleset.target.labels
    if (label := NameIndex(labels).find(name)) is None:
        hint = f"Its classes are: {', '.join(labels[:20]) or 'none'}."
        raise Refusal(422, "unknown-class", f"the rule set has no class {name[:200]!r}", hint)
    for answer in answers:
        answer["probability"] = answer["probabilities"].get(label, 0.0) if answer["probabilities"] else None


def _score_csv(call: Call, rules: Rules, body: bytes, stored: Upload | None) -> tuple[Reply, Counter[str]]:
    from dss.service.scoring import score_body

    def record(cases: Sequence[Mapping[str, Any]], answers: Sequence[dict[str, Any]]) -> None:
        _record(call, rules, cases, answers)

    try:
        scored, summary = score_body(rules, stored or body, call.query, record if call.service.recorder else None)
    except DataError as error:
        status = 413 if error.problems[0].code == "too-many-rows" else 422
        raise Refusal.of(status, error, line_break_hint(call.request, body)) from None
    notices = {NOTICES_HEADER: _as_header(summary.notices)} if summary.notices else {}
    return text_reply(scored, "text/csv", notices), summary.statuses


def _as_header(notices: list[str]) -> str:
    """As many as fit, and first those that say why the answer has fewer rows than the table."""
    ordered = sorted(notices, key=lambda notice: not notice.startswith("skipped"))
    shown = [notice[:200] for notice in ordered[:20]]
    while len(json.dumps(shown)) > MAX_NOTICE_BYTES:
        shown.pop()
    return json.dumps(shown + ([f"and {len(notices) - len(shown)} more"] if notices[len(shown) :] else []))


def _record(call: Call, rules: Rules, cases: Sequence[Mapping[str, Any]], answers: Sequence[dict[str, Any]]) -> None:
    if call.service.recorder and not call.service.recorder.record(rules, cases, answers):
        raise Refusal(503, "log-unavailable", "no decision is given, since it cannot be logged", "See /readyz.")
