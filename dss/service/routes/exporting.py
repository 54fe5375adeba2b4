"""Rules in other formats. Exporters are plugins, so they run in the other process."""

from functools import partial
from urllib.parse import quote

from marshmallow import Schema, fields

from dss.service import jobs
from dss.service.access import Access
from dss.service.operation import Call, Routes
from dss.service.replies import JSON, PAGE_POLICY, VERSION_HEADER, Refusal, Reply, json_reply, text_reply
from dss.service.review_schemas import AlgorithmOption
from dss.service.schemas import VersionQuery, about, pairs, repeated

routes = Routes()


class ExportQuery(VersionQuery):
    to = fields.String(required=True, metadata=about("A format that /v1/exporters lists, such as sql."))
    dialect = fields.String(metadata=about("For sql, the database."))
    set = repeated("KEY=VALUE: an option that /v1/exporters lists for the format.")


class Format(Schema):
    name = fields.String(required=True)
    package = fields.String(required=True)
    description = fields.String(required=True)
    suffixes = fields.List(fields.String(), required=True)
    media_type = fields.String(required=True)
    options = fields.List(fields.Nested(AlgorithmOption), required=True)


class Formats(Schema):
    exporters = fields.List(fields.Nested(Format), required=True)


@routes.add("GET", "/v1/rulesets/{name}/export", Access.READ, query=ExportQuery, replies={"*/*": None})
def export(call: Call, name: str) -> Reply:
    """The live version as a file to download: SQL, Python, PMML, a workbook, a page or a tree."""
    task = jobs.Task(name, call.query, (), b"", None, "")
    return call.service.offload.run(partial(jobs.perform, _export, task, call.text(name, call.query.get("version"))))


@routes.add("GET", "/v1/exporters", Access.READ, replies={JSON: Formats})
def exporters(call: Call) -> Reply:
    """The installed export formats, each with the options that a request may set."""
    return call.service.offload.run(_exporters)


def _export(task: jobs.Task, text: str) -> Reply:
    from dss.exporting import export_rules
    from dss.plugin.catalog import described_exporter
    from dss.plugin.registry import installed

    query, rules = task.query, task.rules(text)
    exporter = installed().exporter(query["to"])
    options = pairs(query.get("set", ())) | {key: query[key] for key in query.keys() & {"dialect"}}
    offer = installed().exporters[exporter.name]
    for option in described_exporter(offer)["options"]:
        if option["name"] in options and not jobs.is_settable(option, offer.package):
            detail = f"{option['name']} cannot be set over HTTP, since free text might name a file on the server"
            raise Refusal(422, "bad-option", detail, "Leave it out, or use `dss export`.")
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


def _exporters() -> Reply:
    from dss.plugin.catalog import described_exporter
    from dss.plugin.registry import installed

    listed = [described_exporter(offer) for offer in installed().exporters.values()]
    for each in listed:
        each["options"] = [option for option in each["options"] if jobs.is_settable(option, each["package"])]
    return json_reply({"exporters": listed})
