"""Finds the plugins and collects what they offer."""

import logging
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import pluggy

from dss.errors import DssError, OptionError, Problem
from dss.files import StrPath
from dss.plugin import hookspecs
from dss.plugin.blame import crash, guarded_algorithm, guarded_exporter, guarded_loader
from dss.text import nearest, printable

if TYPE_CHECKING:
    from dss.plugin.algorithms import Algorithm
    from dss.plugin.exporters import Exporter
    from dss.plugin.loaders import Loader

OWN_PACKAGE = "dss-rules"


@dataclass(frozen=True)
class Offer[T]:
    item: T
    package: str


class Registry:
    """The installed plugins. One that fails or repeats a name is noted in `problems`, and stops nothing else."""

    def __init__(self, *, discover: bool = True) -> None:
        self.problems: list[Problem] = []
        self._manager = pluggy.PluginManager("dss")
        self._manager.add_hookspecs(hookspecs)
        self._packages: dict[str, str] = {}
        self._offers: dict[str, dict[str, Offer[Any]]] = {}
        points = [(p.dist.name if p.dist else p.module, p) for p in metadata.entry_points(group="dss") if discover]
        # Ours come first, so that no package can take over a built-in name.
        for package, point in sorted(points, key=lambda pair: (pair[0] != OWN_PACKAGE, pair[0], pair[1].name)):
            try:
                self.add(point.load(), package)
            except (Exception, SystemExit) as error:
                self._report(package, f"failed to load: {error!r}")

    def add(self, plugin: object, package: str) -> None:
        """Takes the hooks of a module or object as one more plugin."""
        name = str(len(self._packages))
        self._packages[name] = package
        try:
            self._manager.register(plugin, name)
            self._manager.check_pending()
            if not self._manager.get_hookcallers(plugin):
                raise pluggy.PluginValidationError(plugin, "it has no function marked @dss.hookimpl")
        except pluggy.PluginValidationError:
            self._manager.unregister(name=name)
            raise
        self._offers.clear()

    def add_file(self, path: StrPath) -> None:
        """Runs a Python file, and adds it."""
        module = ModuleType(f"dss_plugin_file_{Path(path).stem}")
        module.__file__, sys.modules[module.__name__] = str(path), module
        try:
            # Not imported, since cached bytecode can miss an edit made within the same second.
            exec(compile(Path(path).read_bytes(), str(path), "exec"), vars(module))
            self.add(module, str(path))
        except (Exception, SystemExit) as error:
            raise DssError(crash(f"the plugin {path} failed to load", error, "Mend it, or check the path.")) from error

    @property
    def loaders(self) -> dict[str, Offer[Loader]]:
        from dss.plugin.loaders import Loader

        return self._collect("loader", Loader, guarded_loader)

    @property
    def algorithms(self) -> dict[str, Offer[Algorithm]]:
        from dss.plugin.algorithms import Algorithm

        return self._collect("algorithm", Algorithm, guarded_algorithm)

    @property
    def exporters(self) -> dict[str, Offer[Exporter]]:
        from dss.plugin.exporters import Exporter

        return self._collect("exporter", Exporter, guarded_exporter)

    def algorithm(self, name: str) -> Algorithm:
        return _named("algorithm", name, self.algorithms)

    def exporter(self, name: str) -> Exporter:
        return _named("format", name, self.exporters)

    def _collect(self, noun: str, kind: type, guard: Callable[[Any, str], Any]) -> dict[str, Offer[Any]]:
        if noun in self._offers:
            return self._offers[noun]
        offers: dict[str, Offer[Any]] = {}
        for implementation in getattr(self._manager.hook, f"register_{noun}s").get_hookimpls():
            package = self._packages[implementation.plugin_name]
            try:
                items: list[Any] = list(implementation.function() or ())
                if not all(isinstance(item, kind) for item in items):
                    raise TypeError(f"each must be a {kind.__module__}.{kind.__name__}")
                if not all(isinstance(item.name, str) and isinstance(item.description, str) for item in items):
                    raise TypeError("each starts with a name and a description, both text")
                items = items if package == OWN_PACKAGE else [guard(item, package) for item in items]
            except (Exception, SystemExit) as error:
                self._report(package, f"failed to list its {noun}s: {error!r}")
                continue
            for item in items:
                if item.name in offers:
                    self._report(package, f'offers the {noun} "{item.name}", which {offers[item.name].package} has')
                else:
                    offers[item.name] = Offer(item, package)
        return self._offers.setdefault(noun, offers)

    def _report(self, package: str, what: str) -> None:
        problem = Problem("broken-plugin", f"the plugin {package} {what}", "Update or uninstall it.")
        if problem not in self.problems:
            self.problems.append(problem)
            logging.getLogger("dss").warning("%s; update or uninstall it", printable(problem.message))


def _named[T](noun: str, name: str, offers: dict[str, Offer[T]]) -> T:
    if name in offers:
        return offers[name].item
    close = nearest(name, offers)
    hint = (f"Did you mean {close}? " if close else "") + f"Installed: {', '.join(offers)}."
    raise OptionError(Problem(f"unknown-{noun}", f'there is no {noun} "{name}"', hint))


@cache
def installed() -> Registry:
    """The registry of this environment, for callers that were not handed one."""
    return Registry()
