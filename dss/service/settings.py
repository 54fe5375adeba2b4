"""What an operator chooses."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from dss.errors import OptionError, Problem


def _from_environment(name: str) -> str | None:
    # A token kept in a file or a Kubernetes secret often ends in a line break.
    return os.environ.get(name, "").strip() or None


@dataclass(frozen=True)
class Settings:
    path: Path
    database: str | None = field(default_factory=lambda: _from_environment("DSS_DATABASE"), repr=False)
    log: bool = False
    mask: Sequence[str] = ()
    retain_days: float | None = None
    require_token: bool = False
    allow_hosts: Sequence[str] = ()
    allow_origins: Sequence[str] = ()
    admin_token: str | None = field(default_factory=lambda: _from_environment("DSS_ADMIN_TOKEN"), repr=False)
    decide_token: str | None = field(default_factory=lambda: _from_environment("DSS_DECIDE_TOKEN"), repr=False)

    def __post_init__(self) -> None:
        for name in ("mask", "allow_hosts", "allow_origins"):
            if isinstance(getattr(self, name), str):
                raise OptionError(Problem("option", f"{name} must be a list of names, not one text"))
        if self.mask and not self.log:
            raise OptionError(Problem("option", "masking applies to the decision log", "Add --log."))
        if self.retain_days is not None and not 0 < self.retain_days <= 36_500:
            raise OptionError(Problem("option", "the days to retain must be above 0 and at most 36,500"))
        if self.admin_token and self.admin_token == self.decide_token:
            message = "DSS_DECIDE_TOKEN equals DSS_ADMIN_TOKEN, so every application could change the rules"
            raise OptionError(Problem("option", message, "Give them different values."))
        if not all(token.isascii() and token.isprintable() for token in (self.admin_token, self.decide_token) if token):
            raise OptionError(Problem("option", "a token must be printable ASCII, to fit in an HTTP header"))
