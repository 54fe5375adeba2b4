"""The Flask application."""

import os
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from time import perf_counter
from typing import Any

from flask import Flask, Request, Response, request

from dss.files import StrPath
from dss.service.access import Access, Gate
from dss.service.operation import Call, Operation
from dss.service.replies import Reply, error_reply
from dss.service.routes import OPERATIONS
from dss.service.service import Service
from dss.service.settings import Settings
from dss.service.workbench import blueprint as workbench
from dss.text import clean

_STARTED = "dss.started"
_QUERIES_KEPT = 256

# Each use of the proxy would look the request up again.
_current_request: Callable[[], Request] = request._get_current_object  # type: ignore[attr-defined]


def create_app(path: StrPath, **options: Any) -> App:
    """A WSGI application that serves a rule file, or a folder of them. The options are those of `Settings`."""
    app = App(Settings(Path(path), **options))
    try:
        app.service.check_start()
    except BaseException:
        app.close()
        raise
    return app


class App(Flask):
    def __init__(self, settings: Settings) -> None:
        super().__init__(__name__, static_folder=None)
        self.url_map.merge_slashes = False
        self._gate = Gate(settings)
        self._access = {operation.name: operation.access for operation in OPERATIONS}
        self._forking = threading.Lock()
        self._inherited: list[Service] = []
        self.service = Service(settings, os.getppid())
        self.service.run()
        for operation in OPERATIONS:
            rule = operation.path.replace("{", "<").replace("}", ">")
            self.add_url_rule(rule, operation.name, self._view(operation), methods=[operation.method])
        # The workbench's pages and files hold no data: what they show, they ask the API for.
        self.register_blueprint(workbench)
        self._access |= {name: Access.PUBLIC for name in self.view_functions if name.startswith(f"{workbench.name}.")}
        self.before_request(self._admit)
        self.after_request(self._finish)
        self.register_error_handler(Exception, error_reply)

    def close(self) -> None:
        """Stop watching the files, and let go of the database."""
        self.service.close()

    def _admit(self) -> None:
        current = _current_request()
        environ = current.environ
        environ[_STARTED] = perf_counter()
        if self.service.pid != os.getpid():
            self._restart_after_fork()
        asks_only = environ["REQUEST_METHOD"] == "OPTIONS" or current.url_rule is None
        self._gate.admit(environ, Access.PUBLIC if asks_only else self._access[current.endpoint or ""])

    def _view(self, operation: Operation) -> Callable[..., Reply]:
        # An application sends the same query string every time, and loading one costs more than a decision.
        queries: dict[str, Mapping[str, Any]] = {}

        def view(**arguments: str) -> Reply:
            current = _current_request()
            text = current.environ.get("QUERY_STRING", "")
            if (query := queries.get(text)) is None:
                query = operation.read_query(current)
                if len(queries) < _QUERIES_KEPT and len(text) < 100:
                    queries[text] = query
            if not arguments.get("name", "").isascii():
                arguments["name"] = clean(arguments["name"])
            return operation.view(Call(self.service, self._gate, current, query), **arguments)

        return view

    def _finish(self, response: Response) -> Response:
        current = _current_request()
        if self.service.settings.allow_origins:
            self._gate.share(current.environ, response)
        seconds = perf_counter() - current.environ[_STARTED]
        self.service.metrics.count_request(current.endpoint or "none", response.status_code, seconds)
        return response

    def _restart_after_fork(self) -> None:
        """A server that loads the application and then forks leaves its threads behind."""
        with self._forking:
            if self.service.pid != os.getpid():
                # Collecting the parent's service would close connections that the parent still uses.
                self._inherited.append(self.service)
                service = Service(self.service.settings, os.getppid())
                service.run()
                self.service = service
