"""Finds the plugins and collects what they offer."""

import contextlib
import logging
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from importlib import metadata
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import pluggy

from dss.errors import DssError, OptionError, Problem
from dss.files import StrPath
from dss.plugin import hookspecs
from dss.text import nearest, printable

if TYPE_CHECKING:
    from dss.plugin.algorithms import Algorithm
    from dss.plugin.loaders import Loader

T = TypeVar("T")
_OWN_PACKAGE = "dss-rules"


@dataclass(frozen=True)
class Offer(Generic[T]):
    item: T
    package: str


class Registry:
    """The installed plugins. One that fails or repeats a name is noted in `problems`, and stops nothing else."""

    def __init__(self) -> None:
        self.problems: list[Problem] = []
        self._manager = pluggy.PluginManager("dss")
        self._manager.add_hookspecs(hookspecs)
        self._packages: dict[str, str] = {}
        self._offers: dict[str, dict[str, Offer[Any]]] = {}
        points = [(p.dist.name if p.dist else p.module, p) for p in metadata.entry_points(group="dss")]
        # Ours come first, so that no package can take over a built-in name.
        for package, point in sorted(points, key=lambda pair: (pair[0] != _OWN_PACKAGE, pair[0], pair[1].name)):
            try:
                self._add(package, point.load)
            except (Exception, SystemExit) as error:
                self._report(package, f"failed to load: {error!r}")

    def add_file(self, path: StrPath) -> None:
        """Runs a Python file, and takes its hooks as one more plugin."""
        try:
            self._add(str(path), partial(_run_file, str(path)))
        except (Exception, SystemExit) as error:
            raise DssError(_crash(f"the plugin {path} failed to load", error, "Mend it, or check the path.")) from error

    @property
    def loaders(self) -> "dict[str, Offer[Loader]]":
        from dss.plugin.loaders import Loader

        return self._collect("loader", Loader)

    @property
    def algorithms(self) -> "dict[str, Offer[Algorithm]]":
        from dss.plugin.algorithms import Algorithm

        return self._collect("algorithm", Algorithm)

    def algorithm(self, name: str) -> "Algorithm":
        if name in self.algorithms:
            return self.algorithms[name].item
        close = nearest(name, self.algorithms)
        hint = (f"Did you mean {close}? " if close else "") + f"Installed: {', '.join(self.algorithms)}."
        raise OptionError(Problem("unknown-algorithm", f'there is no algorithm "{name}"', hint))

    def offer(self, item: "Algorithm | Loader", package: str) -> None:
        """Adds one algorithm or loader that no hook lists, in place of any of its name."""
        from dss.plugin.algorithms import Algorithm

        offers: dict[str, Offer[Any]] = self.algorithms if isinstance(item, Algorithm) else self.loaders
        offers[item.name] = Offer(item, package)

    @contextlib.contextmanager
    def blame(self, item: "Algorithm | Loader") -> Iterator[None]:
        """Turns another package's crash into an error that names the package and the place."""
        try:
            yield
        except DssError:
            raise
        except Exception as error:
            known = (offer for offers in self._offers.values() for offer in offers.values())
            package = next((offer.package for offer in known if offer.item is item), _OWN_PACKAGE)
            if package == _OWN_PACKAGE:
                raise
            hint = "Report it to that plugin's authors."
            raise DssError(_crash(f"{item.name}, from the plugin {package}, failed", error, hint)) from error

    def _add(self, package: str, load: Callable[[], object]) -> None:
        name, plugin = str(len(self._packages)), load()
        self._packages[name] = package
        try:
            self._manager.register(plugin, name)
            self._manager.check_pending()
        except pluggy.PluginValidationError:
            self._manager.unregister(name=name)
            raise
        self._offers.clear()

    def _collect(self, noun: str, kind: type) -> dict[str, Offer[Any]]:
        if noun in self._offers:
            return self._offers[noun]
        offers: dict[str, Offer[Any]] = {}
        for implementation in getattr(self._manager.hook, f"register_{noun}s").get_hookimpls():
            package = self._packages[implementation.plugin_name]
            try:
                items: list[Any] = list(implementation.function() or ())
                if not all(isinstance(item, kind) for item in items):
                    raise TypeError(f"each must be a {kind.__module__}.{kind.__name__}")
            except (Exception, SystemExit) as error:
                self._report(package, f"failed to list its {noun}s: {error!r}")
                continue
            for item in items:
                holder = offers.setdefault(item.name, Offer(item, package))
                if holder.item is not item:
                    self._report(package, f'offers the {noun} "{item.name}", which {holder.package} already has')
        return self._offers.setdefault(noun, offers)

    def _report(self, package: str, what: str) -> None:
        problem = Problem("broken-plugin", f"the plugin {package} {what}", "Update or uninstall it.")
        if problem not in self.problems:
            self.problems.append(problem)
            logging.getLogger("dss").warning("%s; update or uninstall it", printable(problem.message))


def _run_file(path: str) -> object:
    module = ModuleType(f"dss_plugin_file_{Path(path).stem}")
    module.__file__, sys.modules[module.__name__] = path, module
    SourceFileLoader(module.__name__, path).exec_module(module)
    return module


def _crash(what: str, error: BaseException, hint: str) -> Problem:
    """Its place is the last one in the first file that is not of dss or of Python's own plumbing."""
    ours = (str(Path(__file__).parent.parent) + os.sep, "<", contextlib.__file__)
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(ours)]
    places = [(frame.filename, frame.lineno) for frame in frames if frame.filename == frames[0].filename]
    return Problem("broken-plugin", f"{what}: {type(error).__name__}: {error}", hint, *(places or [()])[-1])


@cache
def installed() -> Registry:
    """The registry of this environment, for callers that were not handed one."""
    return Registry()
