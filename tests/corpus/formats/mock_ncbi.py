"""A stand-in for ESearch and EFetch, on loopback."""

import json
import re
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl

from tests.corpus.formats.samples import pubmed_article, pubmed_set


class MockNcbi(HTTPServer):
    """Every query finds all of `entered`, a map of PMID to entry date. `faults` are served first, one a request."""

    def __init__(self, entered):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.entered = entered
        self.faults = []
        self.withheld = set()
        self.requests = []

    def esearch(self, form):
        span = re.search(r" AND (\d+):(\d+)\[UID\]$", form["term"])
        low, high = (int(span[1]), int(span[2])) if span else (0, 10**9)
        first, last = form.get("mindate", "0"), form.get("maxdate", "9")
        found = [str(pmid) for pmid, day in self.entered.items() if first <= day <= last and low <= pmid <= high]
        listed = found[::-1][: min(int(form["retmax"]), 9999)]
        return json.dumps({"esearchresult": {"count": str(len(found)), "idlist": listed}})

    def efetch(self, form):
        return pubmed_set(*(pubmed_article(pmid) for pmid in form["id"].split(",") if int(pmid) not in self.withheld))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.server.requests.append((time.monotonic(), self.path, form))
        fault = self.server.faults.pop(0) if self.server.faults else None
        if fault == "hang up":
            return
        status, body, headers = fault or (200, getattr(self.server, self.path[1:].removesuffix(".fcgi"))(form), {})
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def mock_ncbi(entered):
    with MockNcbi(entered) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
