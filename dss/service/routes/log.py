"""Reading the decision log."""

from dss.engine.splits import weight_of
from dss.service.access import Access
from dss.service.operation import RULESET, Call, Routes
from dss.service.replies import Refusal, Reply, json_reply
from dss.service.schemas import log as schemas
from dss.store.decisions import Selection
from dss.text import printable

routes = Routes()


@routes.get(f"{RULESET}/decisions", Access.ADMIN, schemas.LogPage, query=schemas.LogQuery)
def list_decisions(call: Call, name: str) -> Reply:
    """Logged decisions, newest first."""
    call.check_name(name)
    filters = dict(call.query)
    limit = filters.pop("limit")
    found = call.service.log.read(name, Selection(**filters), limit + 1)
    if not found and name not in call.service.catalog.snapshot.heads:
        call.missing(name)
    after = found[limit - 1]["id"] if found[limit:] else None
    return json_reply({"logging": call.service.settings.log, "decisions": found[:limit], "next": after})


@routes.get(f"{RULESET}/decisions/{{id}}", Access.ADMIN, schemas.LogEntry)
def get_decision(call: Call, name: str, id: str) -> Reply:
    """One logged decision."""
    call.check_name(name)
    found = call.service.log.read(name, Selection(id=printable(id)), 1)
    if not found:
        raise Refusal(404, "no-decision", "the log has no such decision for this rule set", "It may have expired.")
    return json_reply(found[0])


@routes.get(f"{RULESET}/drift", Access.ADMIN, schemas.Drift, query=schemas.PeriodQuery)
def drift(call: Call, name: str) -> Reply:
    """How often each rule of one version fires, beside its share of the training cases."""
    rules = call.rules(name)
    fired = call.service.log.firings(name, Selection(**{**call.query, "version": rules.version}))
    without_rule = fired.pop(None, 0)
    # Training cases all reach a rule, so only such cases are compared with them.
    live_total = sum(fired.values())
    layout = rules.engine.layout
    weights = [None if evidence is None else weight_of(evidence) for evidence in layout.evidence]
    training_total = sum(weight or 0 for weight in weights)
    rows = [
        {
            "rule": rule,
            "fired": (count := fired.get(printable(rule), 0)),
            "live_share": count / live_total if live_total else None,
            "training_share": weight / training_total if weight is not None and training_total else None,
        }
        for rule, weight in zip(layout.names, weights, strict=True)
    ]
    counts = {"decisions": live_total + without_rule, "without_rule": without_rule}
    about = {"logging": call.service.settings.log, "ruleset": name, "version": rules.version}
    return json_reply({**about, **counts, "rules": rows})
