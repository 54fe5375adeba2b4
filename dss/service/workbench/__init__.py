"""The workbench: pages that hold no data of their own, and fill themselves from the public API."""

from dss.service.workbench.pages import blueprint

__all__ = ["blueprint"]
