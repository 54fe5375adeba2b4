"""Writes a new plugin package that works as it stands."""

import re
import shutil
import tempfile
from importlib import resources
from pathlib import Path
from string import Template

from dss.errors import DssError, OptionError, Problem
from dss.files import file_problem
from dss.plugin.registry import Registry

_FILES = {
    "pyproject.toml": "pyproject.toml.in",
    "README.md": "README.md.in",
    "$module.py": "plugin.py.in",
    "test_$module.py": "test_plugin.py.in",
}


def scaffold(name: str, parent: Path, registry: Registry) -> Path:
    """Returns the package's folder, `dss-NAME`."""
    name = name.lower().removeprefix("dss-").removeprefix("dss_")
    if not re.fullmatch(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*", name) or len(name) > 50:
        hint = "Use Latin letters, digits and hyphens, starting with a letter, as in my-tree."
        raise OptionError(Problem("bad-name", f'"{name}" cannot name a Python package', hint))
    if name in (*registry.algorithms, "rules", "plugins", "grammar", "examples"):
        raise OptionError(Problem("bad-name", f'the name "{name}" is taken', "Choose another."))
    folder = parent / f"dss-{name}"
    if folder.exists():
        raise DssError(Problem("exists", "this folder already exists", "Choose another name, or move it.", str(folder)))
    words = {"name": name, "module": f"dss_{name.replace('-', '_')}"}
    try:
        with tempfile.TemporaryDirectory(dir=parent) as scratch:
            draft = Path(scratch, folder.name)
            draft.mkdir()
            for target, source in _FILES.items():
                text = (resources.files("dss.plugin") / "template" / source).read_text("utf-8")
                (draft / Template(target).substitute(words)).write_text(Template(text).substitute(words), "utf-8")
            shutil.move(draft, folder)
    except OSError as error:
        raise DssError(file_problem(folder, "write", error)) from error
    return folder
