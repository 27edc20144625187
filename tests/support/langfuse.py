"""A small Langfuse on loopback, after its API definition: observations v2, and creating and deleting scores."""

import base64
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

PUBLIC_KEY, SECRET_KEY = "pk-lf-1234", "sk-lf-SECRET"
FIELDS = {"core": ("id", "traceId", "startTime", "type"), "io": ("input", "output"), "model": ("providedModelName",)}


class Langfuse:
    def __init__(self):
        self.observations = []
        self.scores = {}  # by id, name and date, as Langfuse keys them
        self.today = 0
        self.writes = 0
        self.trouble = lambda: None  # may give a status in place of the answer to a write that was carried out

    def answer(self, method, path, query, body):
        if (method, path) == ("GET", "/api/public/v2/observations"):
            return self._observations(query)
        if (method, path) == ("POST", "/api/public/scores"):
            if not isinstance(body["value"], int | float) or body.keys() - {
                "id",
                "traceId",
                "name",
                "value",
                "dataType",
                "comment",
            }:
                return 400, {}
            self.writes += 1
            self.scores[body["id"], body["name"], self.today] = body
            return self.trouble() or 200, {"id": body["id"]}
        if method == "DELETE" and path.startswith("/api/public/scores/"):
            self.scores = {key: score for key, score in self.scores.items() if not path.endswith(f"/{key[0]}")}
            return 202, {}
        return 404, {}

    def _observations(self, query):
        names = [name for group in query.get("fields", "core").split(",") for name in FIELDS[group]]
        found = [
            each for each in self.observations if query["fromStartTime"] <= each["startTime"] < query["toStartTime"]
        ]
        start = int(base64.b64decode(query.get("cursor", "MA==")))
        end = start + min(int(query.get("limit", 50)), 1000)
        page = [{name: each.get(name) for name in names} for each in found[::-1][start:end]]
        return 200, {"data": page, "meta": {"cursor": base64.b64encode(b"%d" % end).decode()} if found[end:] else {}}


@contextmanager
def langfuse_server():
    langfuse = Langfuse()
    login = "Basic " + base64.b64encode(f"{PUBLIC_KEY}:{SECRET_KEY}".encode()).decode()

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            url, sent = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, body = 401, {"message": "Invalid credentials"}
            if self.headers["Authorization"] == login:
                parsed = json.loads(sent) if self.headers["Content-Type"] == "application/json" else None
                status, body = langfuse.answer(self.command, url.path, dict(parse_qsl(url.query)), parsed)
            self.send_response_only(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        do_GET = do_POST = do_DELETE = respond

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        langfuse.host = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield langfuse
        finally:
            server.shutdown()
