"""Heavy libraries are extras; using one that is absent says how to install it."""

from collections.abc import Iterator
from contextlib import contextmanager

from dss.errors import MissingExtraError, Problem


@contextmanager
def extra(name: str, library: str) -> Iterator[None]:
    """Goes around the imports of `library`, which the extra `name` installs."""
    try:
        yield
    except ModuleNotFoundError as error:
        hint = f"Install it with: pip install 'dss-rules[{name}]'"
        raise MissingExtraError(Problem("missing-extra", f"{library} is not installed", hint)) from error
