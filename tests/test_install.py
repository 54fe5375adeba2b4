"""The package as users get it. These install from the package index, so they run only where DSS_TEST_INSTALL is set."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import requests

ROOT = Path(__file__).parent.parent

pytestmark = pytest.mark.skipif(
    not os.environ.get("DSS_TEST_INSTALL"),
    reason="set DSS_TEST_INSTALL=1 to install the package into fresh environments",
)


def uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *map(str, arguments)], check=True)


def wheel(folder):
    # With no flag, the wheel is built from the source archive, which proves that too.
    uv("build", ROOT, "--out-dir", folder)
    return next(folder.glob("*.whl"))


def git_url(folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_demo_works_outside_the_checkout(source, tmp_path):
    uv("venv", "--python", sys.executable, tmp_path / "env")
    uv("pip", "install", "--python", tmp_path / "env", source(tmp_path / "dist"))
    command = [tmp_path / "env" / "bin" / "dss", "demo", "--port", "0"]
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True) as demo:
        try:
            curl = next(line for line in demo.stdout if "curl" in line)
            next(line for line in demo.stdout if line.startswith("Serving"))
            answer = requests.post(curl.split()[-1], json=json.loads(curl.split("'")[3]), timeout=30).json()
        finally:
            demo.send_signal(signal.SIGINT)
    assert (answer["decision"], answer["rule"]) == ("Yes", "r2")
    assert demo.returncode == 0
