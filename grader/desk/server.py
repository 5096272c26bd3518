"""Serves the desk to one person: on loopback, at an address that holds a secret.

The secret is in the path and not in a cookie, since a browser would send a cookie to every other
server on this machine too.
"""

import os
import secrets
import socket
from pathlib import Path

from flask import Flask, Response, abort, redirect, request
from flask.typing import ResponseReturnValue
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from grader.desk.publisher import Publisher
from grader.desk.state import Desk
from grader.desk.views import Views
from grader.errors import UserError

LOOPBACK = "127.0.0.1"
LARGEST_FORM = 10_000_000
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",  # Each page holds the rest of its policy.
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Server:
    def __init__(self, folder: Path, marker: str, port: int) -> None:
        self.desk = Desk(folder, marker)
        self._token = secrets.token_hex(16)
        self._ticket: str | None = secrets.token_hex(16)
        self.publisher = Publisher(self.desk.publish)
        self._http = _listen(port, self._application())
        origin = f"http://{LOOPBACK}:{self._http.port}"
        self.address = f"{origin}/{self._token}/"
        self.address_for_launch = f"{origin}/{self._ticket}/"
        """Leads to `address`, once. Other users of the machine can read a browser's arguments."""

    def serve(self) -> None:
        """Returns on Ctrl+C or `stop`, with every view written."""
        if self.desk.cohort.history:  # An earlier desk may have been killed before it wrote them.
            self.publisher.ask()
        self.publisher.start()
        try:
            self._http.serve_forever(poll_interval=0.1)
        finally:
            self.publisher.close()

    def stop(self) -> None:
        self._http.shutdown()

    def _application(self) -> Flask:
        app = Flask(__name__, static_folder=None)
        app.config.update(MAX_CONTENT_LENGTH=LARGEST_FORM, MAX_FORM_MEMORY_SIZE=LARGEST_FORM)
        app.before_request(self._admit)
        app.after_request(_with_headers)
        views = Views(self.desk, self.publisher)
        app.register_blueprint(views.blueprint(), url_prefix=f"/{self._token}")
        return app

    def _admit(self) -> ResponseReturnValue | None:
        # Any port will do, so that the desk can be reached through an SSH tunnel.
        if request.host.partition(":")[0] not in (LOOPBACK, "localhost"):
            abort(403, "The desk answers only at 127.0.0.1.")
        if request.origin not in (None, f"http://{request.host}"):
            abort(403, "The desk answers only its own pages.")
        offered = request.path.split("/")[1].encode()
        if self._ticket and secrets.compare_digest(offered, self._ticket.encode()):
            self._ticket = None
            return redirect(f"/{self._token}/")
        if not secrets.compare_digest(offered, self._token.encode()):
            abort(403, "Open the whole address that `grader review` printed.")
        return None


class _Unlogged(WSGIRequestHandler):
    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Each line would hold the secret."""


def _listen(port: int, app: Flask) -> BaseWSGIServer:
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise UserError(f"Cannot listen on port {port}: {cause}. Leave out --port.") from error
    with listener:
        return make_server(
            LOOPBACK, port, app, threaded=True, request_handler=_Unlogged, fd=listener.fileno()
        )


def _with_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    return response
