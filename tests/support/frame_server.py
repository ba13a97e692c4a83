"""A running `retrace serve`, and its API."""
import http.client
import io
import json
import os
import re
import subprocess
from urllib.parse import urlencode

from PIL import Image

from support.programs import RETRACE
from support.waiting import eventually


class FrameServer:
    """A context manager. The arguments are those of `retrace serve`."""

    def __init__(self, *arguments, env=None):
        self.process = subprocess.Popen([RETRACE, "serve", *map(str, arguments)], stdout=subprocess.PIPE, text=True,
                                        env={**os.environ, **(env or {})})
        self.address = self.process.stdout.readline().strip()
        parts = re.fullmatch(r"http://127\.0\.0\.1:(\d+)/\?token=(\w+)", self.address)
        if not parts:
            self.stop()
            raise AssertionError(f"retrace serve began with {self.address!r}")
        self.port, self.token = int(parts[1]), parts[2]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.process.terminate()
        self.process.wait()
        self.process.stdout.close()

    def request(self, method, route, body=None, status=200, headers=None, **parameters):
        """Asserts the status (None: any). A header that is None is left out. The response gets `body`."""
        headers = {"Authorization": f"Bearer {self.token}", **(headers or {})}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=600)
        try:
            connection.request(method, route + ("?" + urlencode(parameters) if parameters else ""),
                               body if body is None or isinstance(body, bytes) else json.dumps(body),
                               {name: value for name, value in headers.items() if value is not None})
            response = connection.getresponse()
            response.body = response.read()
        finally:
            connection.close()
        assert status in (None, response.status), f"{method} {route} gave {response.status}: {response.body[:500]}"
        return response

    def get(self, route, **options):
        return json.loads(self.request("GET", f"/api/{route}", **options).body)

    def post(self, route, body, **options):
        return json.loads(self.request("POST", f"/api/{route}", body, **options).body)

    def picture(self, route, **options):
        return Image.open(io.BytesIO(self.request("GET", f"/api/{route}", **options).body)).convert("RGB")

    def checked_frame(self):
        """Waits for the full replay that checks the fast-forward."""
        eventually(lambda: self.get("frame")["full_replay_check"] != "running")
        return self.get("frame")

    def renders(self):
        return self.get("renders")["renders"]

    def image(self, index, **options):
        return self.picture(f"renders/{index}/image", **options)

    def experiment(self, kind, *renders, status=200, **fields):
        return self.post("experiments", {"kind": kind, "renders": renders, **fields}, status=status)

    def undo(self, number=None, **options):
        route = "/api/experiments" + ("" if number is None else f"/{number}")
        return json.loads(self.request("DELETE", route, **options).body)
