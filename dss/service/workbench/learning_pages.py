"""The pages that lead from a table to a tree."""

from dss.service.replies import Reply
from dss.service.workbench.pages import blueprint, page


@blueprint.get("/data")
@blueprint.get("/data/<table>")
def data(**subject: str) -> Reply:
    return page("data", **subject)


@blueprint.get("/learn/<table>")
def learn(**subject: str) -> Reply:
    return page("learn", **subject)


@blueprint.get("/runs/<run>/tree")
@blueprint.get("/rulesets/<ruleset>/tree")
def tree(**subject: str) -> Reply:
    return page("tree", **subject)
