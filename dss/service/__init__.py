"""The HTTP service: a Flask app that decides from rule files while people edit them."""

from dss.service.app import create_app

__all__ = ["create_app"]
