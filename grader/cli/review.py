"""`grader review`: the marking desk."""

import getpass
import signal
import threading
import webbrowser
from pathlib import Path

from grader.desk.server import Server
from grader.errors import UserError
from grader.reports.text import say


def review(folder: Path, marker: str | None, port: int, no_browser: bool) -> None:
    marker = marker or getpass.getuser()
    server = Server(folder, marker, port)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    say(f"The marking desk is at {server.address}")
    say(f"You are marking as {marker}. Each decision is saved at once. Press Ctrl+C to stop.")
    if not no_browser:
        launch = [server.address_for_launch]
        threading.Thread(target=webbrowser.open, args=launch, daemon=True).start()
    server.serve()
    if server.publisher.problem:
        raise UserError(
            f"Your marks are saved, but the grades were not written: {server.publisher.problem} "
            f"Then run `grader export {folder}`."
        )
    say(f"The grades and feedback in {folder} are up to date. {server.desk.notice}".strip())
