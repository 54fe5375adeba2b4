"""A rule set's text and its history."""

from dataclasses import asdict

from flask import Request

from dss.errors import DssError
from dss.rules.limits import MAX_BYTES
from dss.rules.source import decode_source, version_of
from dss.service.access import Access
from dss.service.bodies import line_break_hint, parse_json, read_body
from dss.service.limits import MAX_CASE_BYTES, MAX_PAGE_ROWS
from dss.service.live.editor import Outcome
from dss.service.live.folder import SUFFIX
from dss.service.live.vetting import vet
from dss.service.operation import RULESET, TEXT, Call, Routes, require_name
from dss.service.replies import Refusal, Reply, json_reply, text_reply
from dss.service.schemas import editing as schemas
from dss.service.schemas.common import VersionQuery
from dss.service.schemas.loading import load
from dss.text import fold

routes = Routes()

_SOURCE = f"{RULESET}/source"
_IF_MATCH = {"If-Match": "The version that the change is based on, as the ETag gave it."}


@routes.get(_SOURCE, Access.READ, TEXT, query=VersionQuery)
def get_source(call: Call, name: str) -> Reply:
    """The text of a rule set. Its ETag is the version."""
    text = call.text(name)
    return text_reply(text, "text/plain", {"ETag": f'"{version_of(text)}"'})


@routes.put(
    _SOURCE,
    Access.ADMIN,
    schemas.Change,
    query=schemas.MessageQuery,
    headers=_IF_MATCH | {"If-None-Match": "`*`, to create a rule set and never replace one."},
    body=TEXT,
    statuses=(200, 201),
    errors=(412, 428),
)
def put_source(call: Call, name: str) -> Reply:
    """Create a rule set, or replace the version that If-Match names."""
    require_name(name)
    call.check_name(name)
    request, body = call.request, read_body(call.request, MAX_BYTES)
    try:
        rules = vet(name, decode_source(body, f"{name}{SUFFIX}"))
    except DssError as error:
        raise Refusal.of(422, error, line_break_hint(request, body)) from None

    def check(live: str | None) -> None:
        if live is None:
            _check_new_name(call, name)
        _check_preconditions(request, live)
        if live and "If-Match" not in request.headers:
            hint = "Send the ETag of the text that you edited."
            raise Refusal(428, "if-match-needed", "replacing a rule set needs If-Match", hint)

    outcome = call.service.editor.publish(name, rules, "put", call.query.get("message"), check)
    return _changed(outcome, 201 if outcome.created else 200)


@routes.delete(_SOURCE, Access.ADMIN, schemas.Change, query=schemas.MessageQuery, headers=_IF_MATCH, errors=(412,))
def delete_source(call: Call, name: str) -> Reply:
    """Stop serving a rule set, and remove its file. Its history stays."""
    call.check_name(name)

    def check(live: str | None) -> None:
        if live is None:
            call.missing(name)
        _check_preconditions(call.request, live)

    return _changed(call.service.editor.publish(name, None, "delete", call.query.get("message"), check))


@routes.get(f"{RULESET}/versions", Access.READ, schemas.Versions, query=schemas.HistoryQuery)
def list_versions(call: Call, name: str) -> Reply:
    """Every version that went live, newest first."""
    call.check_name(name)
    limit, before = call.query["limit"], call.query.get("before")
    found = call.service.catalog.history.revisions(name, limit + 1, before)
    if not found and before is None:
        call.missing(name)
    return json_reply({"versions": found[:limit], "next": found[limit - 1].revision if found[limit:] else None})


@routes.post(
    f"{RULESET}/rollback",
    Access.ADMIN,
    schemas.Change,
    headers=_IF_MATCH,
    optional=schemas.RollbackRequest,
    errors=(409, 412),
)
def rollback(call: Call, name: str) -> Reply:
    """Make an earlier version live again, or restore a deleted rule set."""
    call.check_name(name)
    body = parse_json(read_body(call.request, MAX_CASE_BYTES) or b"{}")
    asked = load(schemas.RollbackRequest(), body, "bad-body", 'Send {"version": "..."}, or nothing.')
    undone, version = (None, asked["version"]) if "version" in asked else _last_change(call, name)

    def check(live: str | None) -> None:
        _check_preconditions(call.request, live)
        if "version" not in asked and live != undone:
            raise _stale(live)

    rules = call.old_rules(name, version)
    return _changed(call.service.editor.publish(name, rules, "rollback", asked.get("message"), check))


def _check_new_name(call: Call, name: str) -> None:
    """Such a name is a slip that would leave the old rules deciding. On macOS, the two would also share a file."""
    for other in call.service.catalog.snapshot.names():
        if other != name and fold(name).removesuffix(SUFFIX) == fold(other):
            raise Refusal(422, "name", f"this name is too like that of the rule set {other!r}", "Use that, or another.")


def _last_change(call: Call, name: str) -> tuple[str | None, str]:
    """The live version, and the one before it."""
    versions = [revision.version for revision in call.service.catalog.history.revisions(name, MAX_PAGE_ROWS)]
    if not versions:
        call.missing(name)
    earlier = next((version for version in versions if version and version != versions[0]), None)
    if earlier is None:
        raise Refusal(409, "no-earlier-version", f"the rule set {name!r} has had only one version")
    return versions[0], earlier


def _check_preconditions(request: Request, live: str | None) -> None:
    for header, must_match in (("If-Match", True), ("If-None-Match", False)):
        if header in request.headers:
            # A compressing proxy weakens the ETag, and people drop its quotes. It names the same text all the same.
            tags = {tag.strip().removeprefix("W/").strip('"') for tag in request.headers[header].split(",")}
            if bool(live and tags & {live, "*"}) != must_match:
                raise _stale(live)


def _stale(live: str | None) -> Refusal:
    detail = f"the live version is {live}" if live else "the rule set has no live version"
    return Refusal(412, "stale", detail, "Read the source again, and make your change to that.", version=live)


def _changed(outcome: Outcome, status: int = 200) -> Reply:
    reply = json_reply({**asdict(outcome.revision), "warnings": outcome.warnings}, status)
    if outcome.revision.version:
        reply.headers["ETag"] = f'"{outcome.revision.version}"'
    return reply
