"""The URL of each view, and the frame that it is served in."""

import mimetypes
import secrets

from flask import Blueprint, render_template

from dss.service.replies import Reply, text_reply

blueprint = Blueprint(
    "workbench", __name__, template_folder="templates", static_folder="static", static_url_path="/static"
)

# Browsers refuse a module of any other type, and a system's own table may give another.
mimetypes.add_type("text/javascript", ".js")

# The nonce is for the style sheet that the editor writes.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{nonce}'; img-src 'self' data: blob:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


def page(view: str, **subject: str) -> Reply:
    """The template `view`.html. Its script finds `subject` (a `ruleset`, `table` or `run`) in the body's data."""
    nonce = secrets.token_urlsafe(16)
    html = render_template(f"{view}.html", view=view, subject=subject, nonce=nonce)
    headers = {"Content-Security-Policy": _POLICY.format(nonce=nonce), "Referrer-Policy": "same-origin"}
    return text_reply(html, "text/html", headers)


@blueprint.get("/")
def home() -> Reply:
    return page("home")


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


@blueprint.get("/rulesets/<name>/rules")
@blueprint.get("/rulesets/<name>/rules/<any(table, impact, history):panel>")
def rules(name: str, panel: str = "editor") -> Reply:
    return page("rules", ruleset=name, panel=panel)


@blueprint.get("/rulesets/<name>/ask")
@blueprint.get("/rulesets/<name>/ask/<any(file):panel>")
def ask(name: str, panel: str = "case") -> Reply:
    return page("ask", ruleset=name, panel=panel)


@blueprint.get("/rulesets/<name>/monitor")
def monitor(name: str) -> Reply:
    return page("monitor", ruleset=name)
