"""Listing the plugins, and exporting with one. Their code has no place in a process that decides."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any
from urllib.parse import quote

from dss.service.jobs.task import Task
from dss.service.replies import PAGE_POLICY, VERSION_HEADER, Refusal, Reply, json_reply, text_reply
from dss.service.schemas.loading import pairs


def algorithms() -> Reply:
    from dss.plugin.catalog import described
    from dss.plugin.registry import installed

    return _listing("algorithms", map(described, installed().algorithms.values()))


def exporters() -> Reply:
    from dss.plugin.catalog import described_exporter
    from dss.plugin.registry import installed

    return _listing("exporters", map(described_exporter, installed().exporters.values()))


def check_algorithm(name: str, options: Collection[str]) -> None:
    from dss.plugin.catalog import described
    from dss.plugin.registry import installed

    if offer := installed().algorithms.get(name):
        _refuse_free_text(described(offer), options)


def export(task: Task, text: str) -> Reply:
    from dss.exporting import export_rules
    from dss.plugin.catalog import described_exporter
    from dss.plugin.registry import installed

    query, rules = task.query, task.rules(text)
    exporter = installed().exporter(query["to"])
    options = pairs(query.get("set", ())) | {key: query[key] for key in query.keys() & {"dialect"}}
    _refuse_free_text(described_exporter(installed().exporters[exporter.name]), options)
    content = export_rules(rules, exporter, options)
    headers = {
        VERSION_HEADER: rules.version,
        "Content-Security-Policy": PAGE_POLICY,
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(task.name + exporter.suffixes[0], safe='')}",
    }
    reply = text_reply(content, exporter.media_type, headers)
    if isinstance(content, bytes):
        reply.content_type = exporter.media_type
    return reply


def _listing(kind: str, offers: Iterable[dict[str, Any]]) -> Reply:
    def settable(offer: dict[str, Any]) -> dict[str, Any]:
        return offer | {"options": [option for option in offer["options"] if _is_settable(option, offer["package"])]}

    return json_reply({kind: list(map(settable, offers))})


def _refuse_free_text(offer: Mapping[str, Any], given: Collection[str]) -> None:
    for option in offer["options"]:
        if option["name"] in given and not _is_settable(option, offer["package"]):
            detail = f"{option['name']} cannot be set over HTTP, since free text might name a file or a host"
            raise Refusal(422, "bad-option", detail, "Leave it out, or use the command line.")


def _is_settable(option: Mapping[str, Any], package: str) -> bool:
    """Free text for another package's option, and its default, might name a file on the server."""
    from dss.plugin.registry import OWN_PACKAGE

    # Spark's master would have the server connect to a host of the caller's choosing.
    trusted = package == OWN_PACKAGE and option["name"] != "master"
    return trusted or option["type"] != "string" or "choices" in option
