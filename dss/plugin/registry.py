"""Finds the installed plugins and collects what they offer."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import metadata
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import pluggy

from dss.errors import DssError, OptionError, Problem
from dss.plugin import hookspecs
from dss.text import nearest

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
    """A plugin that fails or repeats a name is noted in `problems`, and stops nothing else."""

    def __init__(self) -> None:
        self.problems: list[Problem] = []
        self._manager = pluggy.PluginManager("dss")
        self._manager.add_hookspecs(hookspecs)
        self._packages: dict[object, str] = {}
        points = [
            (point.dist.name if point.dist else point.module, point) for point in metadata.entry_points(group="dss")
        ]
        # Ours come first, so that no package can take over a built-in name.
        for package, point in sorted(points, key=lambda pair: (pair[0] != _OWN_PACKAGE, pair[0], pair[1].name)):
            try:
                plugin = point.load()
                self._packages[plugin] = package
                self._manager.register(plugin, f"{package}:{point.name}")
            except Exception as error:
                self._report(package, f"failed to load: {error!r}")

    @cached_property
    def loaders(self) -> "dict[str, Offer[Loader]]":
        return self._collect("loader", self._manager.hook.register_loaders)

    @cached_property
    def algorithms(self) -> "dict[str, Offer[Algorithm]]":
        return self._collect("algorithm", self._manager.hook.register_algorithms)

    def algorithm(self, name: str) -> "Algorithm":
        if name in self.algorithms:
            return self.algorithms[name].item
        close = nearest(name, self.algorithms)
        hint = (f"Did you mean {close}? " if close else "") + f"Installed: {', '.join(self.algorithms)}."
        raise OptionError(Problem("unknown-algorithm", f'there is no algorithm "{name}"', hint), *self.problems)

    @contextmanager
    def blame(self, algorithm: "Algorithm") -> Iterator[None]:
        """Turns another package's crash into an error that names the package and the place."""
        try:
            yield
        except DssError:
            raise
        except Exception as error:
            package = self.algorithms[algorithm.name].package
            if package == _OWN_PACKAGE:
                raise
            place = traceback.extract_tb(error.__traceback__)[-1]
            message = f"the algorithm {algorithm.name} of {package} failed: {error!r}"
            hint = "Report it to that package's authors, or choose another algorithm."
            raise DssError(Problem("broken-plugin", message, hint, place.filename, place.lineno)) from error

    def _collect(self, noun: str, hook: pluggy.HookCaller) -> dict[str, Offer[Any]]:
        offers: dict[str, Offer[Any]] = {}
        for implementation in hook.get_hookimpls():
            package = self._packages[implementation.plugin]
            try:
                items: Any = implementation.function()
                for item in items or ():
                    holder = offers.setdefault(item.name, Offer(item, package))
                    if holder.item is not item:
                        self._report(package, f'offers the {noun} "{item.name}", which {holder.package} already has')
            except Exception as error:
                self._report(package, f"failed to list its {noun}s: {error!r}")
        return offers

    def _report(self, package: str, what: str) -> None:
        self.problems.append(Problem("broken-plugin", f"the plugin {package} {what}", "Update or uninstall it."))


@cache
def installed() -> Registry:
    """The registry of this environment, for callers that were not handed one."""
    return Registry()
