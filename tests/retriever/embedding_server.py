"""A stand-in for an OpenAI-style embedding server. Its vectors are hashed bags of words."""

import json
import re
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np


def bag_of_words(text, dimensions):
    hashes = np.array([zlib.crc32(word.encode()) for word in re.findall(r"\w+", text.lower())], int)
    return np.bincount(hashes % dimensions, (hashes >> 20 & 1) * 2 - 1, dimensions).tolist()


class EmbeddingServer(ThreadingHTTPServer):
    """`before(texts)` runs on each call. It may block, or return a status to fail the call with."""

    def __init__(self, dimensions=384):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.dimensions, self.embedded = dimensions, []
        self.before = lambda texts: None

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Tests kill clients in the middle of a call."""

    def answer(self, path, request):
        if path == "/v1/rerank":  # the shorter the better, which no other ranking agrees with
            scores = enumerate(-len(text) for text in request["documents"])
            return 200, {"results": [{"index": i, "relevance_score": s} for i, s in scores]}
        if status := self.before(texts := request["input"]):
            return status, {"error": "not now"}
        self.embedded += texts
        vectors = enumerate(bag_of_words(text, self.dimensions) for text in texts)
        return 200, {"data": [{"index": i, "embedding": v} for i, v in vectors][::-1]}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, reply = self.server.answer(self.path, request)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass
