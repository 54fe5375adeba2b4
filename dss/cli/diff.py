"""`dss diff`: which cases an edit gives another outcome."""

import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dss.cli.output import json_option, notice, show, show_json
from dss.cli.reading import file_options
from dss.data.options import ReadOptions
from dss.errors import DssError, Problem
from dss.text import clean

if TYPE_CHECKING:
    from dss.analysis.diff import Logged
    from dss.engine.engine import Engine
    from dss.store.database import Database


@click.command()
@click.argument("old")
@click.argument("new")
@click.option("--data", metavar="FILE", help="Real cases: show the rows that flip, and the change in accuracy.")
@click.option("--log", is_flag=True, help="Replay the decisions that `dss serve --log` has stored.")
@click.option("--database", metavar="URL", help="Where the log is.  [default: DSS_DATABASE, or beside OLD or NEW]")
@click.option("--name", help="The rule set's name in the log.  [default: that of OLD or NEW]")
@file_options
@json_option
def diff(
    old: str,
    new: str,
    data: str | None,
    log: bool,
    database: str | None,
    name: str | None,
    reading: ReadOptions,
    as_json: bool,
) -> None:
    """Show which cases get another outcome from NEW than from OLD, or prove that none does.

    The exit status is 1 if they differ, or if that could not be ruled out.
    """
    from dss.analysis.diff import diff as compare
    from dss.api import load

    if (database or name) and not log:
        raise click.UsageError("--database and --name say where the decision log is. Add --log.")
    engines = load(old).engine, load(new).engine
    database = database or os.environ.get("DSS_DATABASE", "").strip()
    logged = _logged([Path(old), Path(new)], database, name, *engines) if log else None
    difference = compare(*engines, data, reading, logged)
    if as_json:
        show_json(difference.to_dict())
    else:
        show(difference.text())
    for text in difference.data.notices if difference.data else ():
        notice(text)
    if difference.differs:
        click.get_current_context().exit(1)


def _logged(files: list[Path], url: str, name: str | None, old: Engine, new: Engine) -> Iterator[Logged]:
    """The decisions of the first of the files that has any: either may be the one that was served."""
    from dss.analysis.diff.past import past_decisions
    from dss.store.decisions import DecisionLog, Selection

    names = [clean(name or file.stem) for file in files]
    for file, served in zip(files, names, strict=True):
        if (database := _database(file, url)) is not None:
            with closing(database):
                if DecisionLog(database).read(served, Selection(), 1):
                    yield from past_decisions(DecisionLog(database), served, old, new)
                    return
    message = f"no decision of the rule set {' or '.join(dict.fromkeys(names))} has been logged"
    hint = "Serve it with --log. If it was served from elsewhere or under another name, give --database or --name."
    raise DssError(Problem("no-log", message, hint))


def _database(file: Path, url: str) -> Database | None:
    """None where no log exists, since opening one would make it."""
    from dss.service.live.folder import Folder
    from dss.service.live.home import Home
    from dss.store.database import Database

    if url:
        database = Database(url)
    elif file.is_file() and ((file.parent / ".dss").is_dir() or not os.access(file.parent, os.W_OK)):
        database = Home(Folder(file), None).database
    else:
        return None
    return database if database.url.drivername != "sqlite" or Path(str(database)).exists() else None
