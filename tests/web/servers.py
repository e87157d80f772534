"""`medspan serve --demo` in a process of its own."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

# The first run may download and build the models.
START_SECONDS = 600


@dataclass
class Server:
    url: str
    log: Path
    api: httpx.Client

    def add(self, collection, *documents):
        self.api.post(f"/collections/{collection}/documents", json={"documents": documents}).raise_for_status()


def _wait_for(find, process, log):
    deadline = time.monotonic() + START_SECONDS
    while not (found := find()):
        assert process.poll() is None and time.monotonic() < deadline, log.read_text()
        time.sleep(0.25)
    return found


def _is_ready(api):
    reply = api.get("/ready")
    assert "failed" not in reply.text, reply.text
    return reply.is_success


@contextmanager
def running_server(folder, **settings):
    log = folder / "server.log"
    variables = {f"MEDSPAN_{name.upper()}": str(value) for name, value in {"data_dir": folder, **settings}.items()}
    command = [sys.executable, "-c", "from app.cli.main import main; main()", "serve", "--demo", "--port", "0"]
    with log.open("w") as output, subprocess.Popen(command, env=os.environ | variables, stderr=output) as process:
        try:
            url = _wait_for(lambda: re.search(r"http://127\.0\.0\.1:\d+", log.read_text()), process, log)[0]
            headers = {"Authorization": f"Bearer {settings['api_key']}"} if "api_key" in settings else {}
            with httpx.Client(base_url=url, headers=headers, timeout=START_SECONDS, trust_env=False) as api:
                _wait_for(lambda: _is_ready(api), process, log)
                yield Server(url, log, api)
        finally:
            process.terminate()
