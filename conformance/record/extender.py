"""A scheduler extender: the scheduler calls it over HTTP part-way through a cycle, and it may overrule."""

import json
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from conformance.kube.api import LOOPBACK
from conformance.objects import Json

Verb = Callable[[Json], Any]

SHUTDOWN_POLL_SECONDS = 0.05


@contextmanager
def extender(verbs: Mapping[str, Verb]) -> Iterator[Json]:
    """Serves the verbs (filter, preempt, prioritize, bind), and gives the scheduler's configuration for them."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            arguments = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            body = json.dumps(verbs[self.path.removeprefix("/")](arguments)).encode()
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: Any) -> None:
            """Requests are not worth a line each."""

    with ThreadingHTTPServer((LOOPBACK, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[SHUTDOWN_POLL_SECONDS], daemon=True).start()
        try:
            yield {
                "urlPrefix": f"http://{LOOPBACK}:{server.server_port}",
                "nodeCacheCapable": True,
                "httpTimeout": "120s",
                "weight": 1,
                **{f"{verb}Verb": verb for verb in verbs},
            }
        finally:
            server.shutdown()
