"""`dss demo`."""

import json
import shlex
import socket
import tempfile
from pathlib import Path

import click

from dss.cli.output import json_option, show, show_json
from dss.cli.serve import serve
from dss.text import counted

_CASE = {"Outlook": "Sunny", "Humidity": "Normal"}


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to serve on.")
@click.option("--port", type=click.IntRange(0, 65535), help="[default: 8000, or a free one if that is taken]")
@click.option("--serve/--no-serve", "serving", default=True, help="Whether to go on and serve the rules.")
@json_option
@click.pass_context
def demo(ctx: click.Context, host: str, port: int | None, serving: bool, as_json: bool) -> None:
    """Learn the examples, explain a decision, and serve them.

    The tables and rule files go into a new scratch folder, which is left for you to edit.
    """
    from dss.api import load
    from dss.data.options import ReadOptions
    from dss.examples import TABLES, example_file
    from dss.learner import Learner
    from dss.learning import learn_from

    folder = Path(tempfile.mkdtemp(prefix="dss-demo-"))
    for name in (*TABLES, "loans.rules", "README.md"):
        (folder / name).write_bytes(example_file(name).read_bytes())
    sizes = {}
    for table, example in TABLES.items():
        rules = learn_from(folder / table, ReadOptions(target=example.target), Learner.named("c45", {})).rules
        rules.save(folder / f"{rules.name}.rules")
        sizes[rules.name] = len(rules.ruleset.rules)
    tennis = folder / "play-tennis.rules"
    decision = load(tennis).decide(_CASE)

    if as_json:
        show_json({"folder": str(folder), "rules": sizes, "input": _CASE, "decision": decision.to_dict()})
    else:
        show(f"In {folder}:")
        for table, (name, size) in zip(TABLES, sizes.items(), strict=True):
            show(f"  {name + '.rules':<18} {counted(size, 'rule')}, learned from {table}")
        show(f"  {'loans.rules':<18} written by hand\n\n{tennis.read_text(encoding='utf-8')}")
        show(f"$ dss decide {shlex.join([str(tennis), *(f'{name}={value}' for name, value in _CASE.items())])}")
        show(f"{decision.explanation}\n")
    if not serving:
        if not as_json:
            show(f"To serve them: dss serve {shlex.quote(str(folder))}")
        return
    port = port or _free_port(8000 if port is None else 0)
    if not as_json:
        url = f"http://127.0.0.1:{port}/v1/rulesets/play-tennis/decide"
        show(f"Open the workbench below. Or ask the service, edit {tennis.name}, and ask again. Ctrl-C stops it.")
        show(f"  curl -H 'Content-Type: application/json' -d '{json.dumps({'input': _CASE})}' {url}\n")
    ctx.invoke(serve, path=folder, host=host, port=port, as_json=as_json)


def _free_port(wanted: int) -> int:
    try:
        with socket.create_server(("127.0.0.1", wanted)) as probe:
            return int(probe.getsockname()[1])
    except OSError:
        return _free_port(0) if wanted else 0
