"""Reading a request's body, whatever Content-Type it claims."""

import json
import re
from collections import Counter
from typing import Any

import orjson
from flask import Request

from dss.service.replies import Refusal

# orjson would round such an integer, which may be an account number.
_LONG_NUMBER = re.compile(rb"[0-9]{19}")
_MAX_NESTING = 32
# Each takes some fifty times its bytes once it is parsed.
_MAX_CONTAINERS = 1_000_000
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)


def read_body(request: Request, limit: int, forms: bool = False) -> bytes:
    environ = request.environ
    if environ.get("CONTENT_TYPE", "").startswith("multipart/") and not forms:
        hint = "Send the file itself as the body, as `curl --data-binary @FILE` does."
        raise Refusal(415, "multipart", "the body is a form with parts", hint)
    declared = environ.get("CONTENT_LENGTH", "")
    length = int(declared) if declared.isdecimal() else None
    if length is not None and length > limit:
        raise _too_large(limit)
    # The server's own stream, since Werkzeug's wrappers cost as much as a decision.
    stream, body = environ["wsgi.input"], b""
    wanted = length if length is not None else limit + 1 if environ.get("wsgi.input_terminated") else 0
    try:
        while len(body) < wanted and (part := stream.read(wanted - len(body))):
            body += part
    except OSError:
        raise _cut_off() from None
    if len(body) > limit:
        raise _too_large(limit)
    if length is not None and len(body) < length:
        raise _cut_off()
    return body


def line_break_hint(request: Request, body: bytes) -> str:
    stripped = request.mimetype == "application/x-www-form-urlencoded" and b"\n" not in body
    return "The body has no line breaks. `curl -d @FILE` drops them: use `--data-binary @FILE`." if stripped else ""


def parse_json(body: bytes) -> Any:
    """Unlike most parsers, this neither drops one of two equal keys nor rounds a long integer."""
    if len(body) > _MAX_CONTAINERS and _too_many_containers(body) and _too_many_containers(_STRING.sub(b"", body)):
        detail = f"the JSON has more than {_MAX_CONTAINERS:,} lists and objects"
        raise Refusal(413, "too-large", detail, "Send it in parts, or as CSV.")
    if body.count(b"[") > 1 or _LONG_NUMBER.search(body):
        return parse_carefully(body)
    try:
        document = orjson.loads(body)
    except orjson.JSONDecodeError:
        return parse_carefully(body)
    # Each key in the text has its colon, so if the counts agree then no key was dropped.
    return document if body.count(b":") == _count_keys(document) else parse_carefully(body)


def parse_carefully(body: bytes) -> Any:
    """NaN and infinity are let through, for the engine to refuse by their input's name."""
    try:
        document = json.loads(body.decode("utf-8-sig"), object_pairs_hook=_unique, parse_int=_integer)
        _check_nesting(document)
        orjson.dumps(document)
    except json.JSONDecodeError as error:
        detail = f"the body is not JSON: {error.msg} at line {error.lineno}, column {error.colno}"
        raise Refusal(400, "bad-json", detail if body else "the body is empty", "Send a JSON object.") from None
    except UnicodeDecodeError, orjson.JSONEncodeError:
        raise Refusal(400, "bad-json", "the body is not valid Unicode", "Send UTF-8, with no lone surrogate.") from None
    except RecursionError:
        detail = f"the JSON is nested more than {_MAX_NESTING} deep"
        raise Refusal(422, "too-deep", detail, "An input's value is a number, a text, true, false or null.") from None
    return document


def _too_many_containers(text: bytes) -> bool:
    return text.count(b"[") + text.count(b"{") > _MAX_CONTAINERS


def _count_keys(document: Any) -> int:
    """The keys of an object, of the objects in it, and of the objects in its lists."""
    if type(document) is not dict:
        return -1
    count = len(document)
    for value in document.values():
        if type(value) is dict:
            count += len(value)
        elif type(value) is list:
            count += sum(len(item) for item in value if type(item) is dict)
    return count


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise Refusal(422, "duplicate-key", f"the key {key[:100]!r} is given twice", "Give each key once.")
    return members


def _integer(digits: str) -> int | str:
    """The engine reads digits as a number where it needs one, and keeps them whole where it needs text."""
    return int(digits) if len(digits) < 19 else digits


def _check_nesting(document: Any) -> None:
    level = [document]
    for _ in range(_MAX_NESTING + 1):
        containers = [each.values() if type(each) is dict else each for each in level if type(each) in (dict, list)]
        if not containers:
            return
        level = [item for container in containers for item in container]
    raise RecursionError


def _too_large(limit: int) -> Refusal:
    return Refusal(413, "too-large", f"the body is over this route's limit of {limit:,} bytes", "Send less at a time.")


def _cut_off() -> Refusal:
    return Refusal(400, "cut-off", "the body ended early", "Send it again.")
