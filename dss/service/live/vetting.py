"""What a text must pass before it goes live."""

import gc
import logging
from collections.abc import Collection
from contextlib import nullcontext

from dss.api import Rules, parse
from dss.collector import without_collections
from dss.engine.testing import failed_tests
from dss.errors import DssError, Problem, RuleFileError
from dss.service.live.folder import SUFFIX, Saved

_LARGE_CHARACTERS = 100_000

Verdict = Rules | tuple[Problem, ...]


def prepare(name: str, text: str, source: str | None = None) -> Rules:
    """Rules with nothing left to build for their first decision."""
    source = source or f"{name}{SUFFIX}"
    with without_collections() if len(text) > _LARGE_CHARACTERS else nullcontext():
        rules = parse(text, name=name, source=source)
        if rules.ruleset.title is None:
            message = "a file with no RULESET and END is not served, since it cannot be told from one that was cut off"
            raise RuleFileError(Problem("sketch", message, "Run `dss fmt` on it to complete it.", source, 1))
        rules.engine.prepare()
        # A collection stops every request while it walks the new objects; this ages them with no walk.
        gc.freeze()
        gc.unfreeze()
    return rules


def vet(name: str, text: str, source: str | None = None) -> Rules:
    rules = prepare(name, text, source)
    if problems := failed_tests(rules.engine):
        raise RuleFileError(*problems)
    return rules


class Verdicts:
    """The verdict on each rule set's latest text, so that no text is parsed twice."""

    def __init__(self) -> None:
        self._latest: dict[str, tuple[str, Verdict]] = {}

    def on(self, name: str, saved: Saved) -> Verdict:
        if saved.version is None:
            return saved.problems
        if (verdict := self.known(name, saved.version)) is None:
            try:
                verdict = vet(name, saved.text, saved.path.name)
            except DssError as error:
                verdict = error.problems
            except Exception as error:
                # One file must not stop the reloading of the rest.
                logging.getLogger("dss").exception("cannot load %r", saved.path.name)
                verdict = (Problem("internal", f"dss failed on this file: {error!r}", source=saved.path.name),)
            self._latest[name] = saved.version, verdict
        return verdict

    def known(self, name: str, version: str) -> Verdict | None:
        latest, verdict = self._latest.get(name, (None, None))
        return verdict if latest == version else None

    def add(self, rules: Rules) -> None:
        self._latest[rules.name] = rules.version, rules

    def keep_only(self, names: Collection[str]) -> None:
        self._latest = {name: latest for name, latest in self._latest.items() if name in names}
