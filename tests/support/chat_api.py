"""An OpenAI-compatible chat API on loopback."""

import gzip
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

NO_QUOTA = "insufficient_quota"


@contextmanager
def chat_api(*answers):
    """Gives the answers in turn, and then the last again. Each is a status, or the content of the model's message.

    As OpenAI's does, it compresses a reply if it may, and gives a used-up quota the status of a rate limit.
    """
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append(SimpleNamespace(path=self.path, headers=self.headers, body=body))
            answer = answers[min(len(requests), len(answers)) - 1]
            content = answer if isinstance(answer, str) else json.dumps(answer)
            status, reply = answer if isinstance(answer, int) else 200, {"choices": [{"message": {"content": content}}]}
            if answer == NO_QUOTA:
                status, reply = 429, {"error": {"type": NO_QUOTA, "code": NO_QUOTA}}
            self.send_response(status)
            data = json.dumps(reply).encode()
            if "gzip" in self.headers["Accept-Encoding"]:
                data = gzip.compress(data)
                self.send_header("Content-Encoding", "gzip")
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        settings = {"judge": "llm", "model": "tiny", "url": f"http://127.0.0.1:{server.server_port}/v1"}
        try:
            yield SimpleNamespace(settings=settings, requests=requests)
        finally:
            server.shutdown()
