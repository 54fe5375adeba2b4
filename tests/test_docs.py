"""Runs the examples of each page, top to bottom, in a scratch folder that holds a copy of `examples/`.

In a `console` block, what follows `$ command` must match its output, where `...` matches anything.
A command that ends in `&` is a server, which stays up for the rest of the page.
A `pycon` block is a doctest, a `rules` block must parse, and a block marked `file=NAME` is saved as NAME.
"""

import doctest
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
import requests

import dss
from dss.cli.main import COMMANDS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), ROOT / "examples" / "README.md"]
BLOCK = re.compile(r"^```(\w*)(?: file=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


class Shell:
    def __init__(self, cleanup):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.cleanup = cleanup
        self.environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def run(self, command, expected):
        command, expected = (text.replace(":8000", f":{self.port}") for text in (command, expected))
        if exported := re.fullmatch(r"export (\w+)=(\S+)", command):
            self.environment[exported[1]] = exported[2]
        elif command.endswith(" &"):
            self.serve(f"{command[:-2].replace(' --port 8000', '')} --port {self.port}")
        else:
            done = subprocess.run(
                ["bash", "-c", command],
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                timeout=300,
            )
            output = (
                re.sub(r"note: compiling dss.*\n|.*\w(, \d+%)?\.\.\.\n", "", done.stdout)
                if "learn" in command
                else done.stdout
            )
            if expected.strip():
                assert doctest.OutputChecker().check_output(expected.strip(), output.strip(), FLAGS), (
                    f"{command}\n{output}"
                )
            else:
                assert done.returncode == 0, f"{command}\n{output}"

    def serve(self, command):
        server = subprocess.Popen(["bash", "-c", command], env=self.environment, start_new_session=True)
        self.cleanup.callback(server.wait, 30)
        self.cleanup.callback(os.killpg, server.pid, signal.SIGTERM)
        deadline = time.monotonic() + 60
        while server.poll() is None and time.monotonic() < deadline:
            with suppress(requests.RequestException):
                return requests.get(f"http://127.0.0.1:{self.port}/healthz", timeout=5).raise_for_status()
            time.sleep(0.1)
        pytest.fail(f"{command} did not start")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_examples_run(page, examples, tmp_path, monkeypatch):
    shutil.copytree(examples, tmp_path / "examples", ignore=shutil.ignore_patterns(".dss"))
    monkeypatch.chdir(tmp_path)
    names = {}
    with ExitStack() as cleanup:
        shell = Shell(cleanup)
        for language, file, body in BLOCK.findall(page.read_text()):
            if file:
                Path(file).parent.mkdir(exist_ok=True)
                Path(file).write_text(body)
            elif language == "rules":
                assert dss.parse(body).ruleset.rules
            elif language == "console":
                for command, expected in COMMAND.findall(body):
                    shell.run(command, expected)
            elif language == "pycon":
                test = doctest.DocTestParser().get_doctest(body, names, page.name, str(page), 0)
                assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
                names = test.globs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text())):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page_and_command():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in (ROOT / "docs").glob("*.md") if f"docs/{page.name}" not in readme] == []
    assert [command for command in COMMANDS if f"dss {command}" not in readme] == []
