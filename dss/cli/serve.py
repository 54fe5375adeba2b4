"""`dss serve`"""

import os
import secrets
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dss.cli.output import json_option, notice, show, show_json
from dss.errors import DssError, Problem

if TYPE_CHECKING:
    from dss.service.live.catalog import Snapshot


@click.command()
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--host", default="127.0.0.1", show_default=True, help="Off loopback, deciding needs a token.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 picks a free one.")
@click.option("--workers", type=click.IntRange(1, 256), default=2, show_default=True, help="Worker processes.")
@click.option("--database", metavar="URL", help="PostgreSQL or SQLite. [default: DSS_DATABASE, or a file in .dss]")
@click.option("--log", is_flag=True, help="Store each decision, with its input, before answering.")
@click.option("--mask", metavar="INPUT", multiple=True, help="Keep this input out of the log. Repeatable.")
@click.option("--retain-days", type=float, metavar="DAYS", help="Delete logged decisions older than this.")
@click.option("--require-token", is_flag=True, help="Ask for a token on loopback too, as behind a proxy.")
@click.option("--allow-host", metavar="NAME", multiple=True, help="A host name that clients use. Repeatable.")
@click.option("--allow-origin", metavar="URL", multiple=True, help="A site whose pages may call it. Repeatable.")
@json_option
def serve(
    path: Path,
    host: str,
    port: int,
    workers: int,
    database: str | None,
    log: bool,
    mask: tuple[str, ...],
    retain_days: float | None,
    require_token: bool,
    allow_host: tuple[str, ...],
    allow_origin: tuple[str, ...],
    as_json: bool,
) -> None:
    """Serve decisions over HTTP from a rule file, or from a folder of .rules files.

    Open the link that it prints to use the workbench in a browser.
    A saved file goes live at once, and a broken one leaves the last good version serving.
    Changing rules and reading the log need the admin token: DSS_ADMIN_TOKEN, or one that is made and printed.
    DSS_DECIDE_TOKEN sets a token that can only decide.
    """
    if os.name != "posix":
        raise DssError(Problem("platform", "the service needs Linux or macOS", "On Windows, use WSL or a container."))
    from dss.service import server
    from dss.service.access import is_loopback
    from dss.service.settings import Settings

    settings = Settings(
        Path(path),
        log=log,
        mask=mask or (),
        retain_days=retain_days,
        require_token=require_token or not is_loopback(host),
        allow_hosts=(host, *(allow_host or ())),
        allow_origins=allow_origin or (),
    )
    made_token = None if settings.admin_token else secrets.token_hex(20)
    settings = replace(settings, database=database or settings.database, admin_token=settings.admin_token or made_token)

    def ready(url: str, snapshot: Snapshot) -> None:
        # Browsers send no fragment. A token from the environment outlives this run, so it is never printed.
        link = f"{url}/#token={made_token}" if made_token else f"{url}/"
        if as_json:
            show_json({"url": url, "workbench": link, "rulesets": sorted(snapshot.live), "admin_token": made_token})
        else:
            show(f"Serving {', '.join(sorted(snapshot.live)) or 'no rule set yet'} at {url}")
            show(f"Workbench: {link}" + ("" if made_token else " (sign in with DSS_ADMIN_TOKEN)"))
            show(f"API documentation: {url}/docs")
            if made_token:
                show(f"Admin token, shown only now: {made_token}")
        if not snapshot.names():
            notice(f"{path} has no .rules file. One that is saved there goes live at once")
        sys.stdout.flush()

    server.serve(settings, host, port, workers, ready)
