"""A request, as the other process gets it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from dss.api import Rules, parse
from dss.errors import DataError, RuleFileError
from dss.rules.source import decode_source
from dss.service.jobs.forms import Part, form_parts
from dss.service.live.folder import SUFFIX
from dss.service.replies import Refusal, Reply, both_given
from dss.service.scratch.tables import StoredTable

if TYPE_CHECKING:
    from dss.data.source import Upload


@dataclass
class Task:
    """A body that is no form, and so has no `boundary`, is `takes[0]`."""

    name: str
    query: Mapping[str, Any]
    takes: tuple[str, ...] = ()
    body: bytes = field(default=b"", repr=False)
    boundary: str | None = None
    hint: str = ""
    table: StoredTable | None = None

    @cached_property
    def parts(self) -> dict[str, Part]:
        if self.boundary is not None:
            return form_parts(self.body, self.boundary, self.takes)
        return {self.takes[0]: Part(self.takes[0], self.body)} if self.body else {}

    def text(self, stored: str | None) -> str:
        """The unsaved text if there is one, and otherwise `stored`."""
        if "text" in self.parts:
            return decode_source(self.parts["text"].content, f"{self.name}{SUFFIX}")
        if stored is None:
            raise Refusal(422, "bad-body", "there are no rules to work on", "Send a text, or name a version.")
        return stored

    def rules(self, text: str) -> Rules:
        return _parsed(self.name, text)

    def data(self, needed: bool = False) -> Upload | None:
        if self.table and "data" in self.parts:
            raise both_given("a table", "table")
        if self.table:
            return self.table.upload()
        if "data" in self.parts:
            from dss.data.source import Upload

            return Upload(self.parts["data"].filename, self.parts["data"].content)
        if needed:
            raise Refusal(
                422, "bad-body", "there is no table", "Send it as the body or the part `data`, or name a `table`."
            )
        return None


def perform(job: Callable[..., Reply], task: Task, *stored: Any) -> Reply:
    try:
        return job(task, *stored)
    except (RuleFileError, DataError) as error:
        raise Refusal.of(422, error, task.hint) from None


@lru_cache(2)
def _parsed(name: str, text: str) -> Rules:
    """An editor compares each of its edits with the same live text."""
    return parse(text, name=name, source=f"{name}{SUFFIX}")
