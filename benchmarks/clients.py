"""A lean HTTP client that asks for runs and pulls frames as the page does."""

import json
import secrets
import time
from http.client import HTTPConnection
from urllib.parse import urlsplit

from sta_explorer.service.training.frames import unpack

# As in assets/explore/player.js.
FIRST_POLL_SECONDS, LIVE_POLL_SECONDS, EAGER_POLLS = 0.02, 0.1, 15


class Client:
    """One person with one tab."""

    def __init__(self, url):
        self.connection = HTTPConnection(urlsplit(url).netloc, timeout=60)
        self.headers = {"Cookie": f"sta_person={secrets.token_hex(16)}"}
        self.requests = 0

    def ask(self, method, path, body=None):
        self.requests += 1
        text = json.dumps(body) if isinstance(body, dict) else body
        self.connection.request(method, path, text, self.headers)
        reply = self.connection.getresponse()
        content = reply.read()
        if reply.status not in (200, 204):
            raise OSError(f"{method} {path} gave {reply.status}: {content[:200]}")
        return content

    def watch(self, settings, seconds=float("inf")):
        """The seconds to the first frame, and to the last if it comes before the time is up."""
        began, first, received = time.perf_counter(), None, 0
        run = json.loads(self.ask("POST", "/api/runs?tab=only", settings))["id"]
        polls = 0
        while True:
            polls += 1
            report, *messages = unpack(self.ask("GET", f"/api/runs/{run}/frames?start={received}"))
            received += len(messages)
            elapsed = time.perf_counter() - began
            if report["status"] == "failed":
                raise OSError(report["error"])
            first = first or (elapsed if received > 1 else None)
            if report["status"] == "done":
                return first, elapsed
            if first and elapsed > seconds:
                return first, None
            is_eager = first is None and polls <= EAGER_POLLS
            time.sleep(FIRST_POLL_SECONDS if is_eager else LIVE_POLL_SECONDS)
