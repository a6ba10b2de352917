"""Puts the console together, and serves it on loopback."""

import logging
import os
import secrets
import signal
import sys
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial
from pathlib import Path

from flask import Blueprint, Flask, request
from flask.typing import ResponseReturnValue
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from device.console import guard
from device.console.door_api import door_api
from device.console.feed import Feed
from device.console.records_api import records_api
from device.errors import PalmlatchError
from device.service.client import NotRunningError

HOST = "127.0.0.1"
THREADS = 8  # each holds one connection to the door at most, far fewer than it takes
LARGEST_REQUEST_BYTES = 16_000
NICENESS = 15


def create_app(state: Path, token: str, feed: Feed, extras: Iterable[Blueprint] = ()) -> Flask:
    app = Flask(__name__)
    app.before_request(partial(guard.check_request, token))
    app.after_request(guard.add_headers)
    for blueprint in (door_api(state, feed), records_api(state), *extras):
        app.register_blueprint(blueprint, url_prefix="/api")

    @app.get("/")
    def page() -> ResponseReturnValue:
        known = guard.is_token(request.args.get("token", ""), token)
        return app.send_static_file("index.html"), 200 if known else 401

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> ResponseReturnValue:
        return {"error": error.description}, error.code or 500

    @app.errorhandler(PalmlatchError)
    @app.errorhandler(OSError)
    def failed(error: Exception) -> ResponseReturnValue:
        return {"error": str(error)}, 503 if isinstance(error, NotRunningError | OSError) else 400

    return app


def serve(
    state: Path, port: int, say: Callable[[str], None], extras: Iterable[Blueprint] = ()
) -> None:
    """Until Ctrl-C, SIGTERM or the end of the SSH session."""
    os.nice(NICENESS)  # before any thread starts: the door comes first for the processor
    signal.signal(signal.SIGTSTP, signal.SIG_IGN)  # suspended, it could keep the database locked
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit())
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    token = secrets.token_urlsafe(24)
    with closing(Feed(state)) as feed:
        try:
            server = create_server(
                create_app(state, token, feed, extras),
                host=HOST,
                port=port,
                threads=THREADS,
                max_request_body_size=LARGEST_REQUEST_BYTES,
                outbuf_overflow=sys.maxsize,  # or large answers pass through a file
            )
        except OSError as error:
            raise PalmlatchError(
                f"cannot listen on port {port} ({error.strerror}); choose another with --port"
            ) from error
        port = server.effective_port  # type: ignore[union-attr]
        say(f"The console is at http://{HOST}:{port}/?token={token}")
        say(f"From another machine, first run: ssh -L {port}:{HOST}:{port} {os.uname().nodename}")
        say("Whoever has that address can open the door. Ctrl-C stops the console.")
        server.run()
