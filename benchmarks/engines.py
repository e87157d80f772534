"""Throwaway PostgreSQL and OpenSearch servers on loopback.

`python -m benchmarks.engines COMMAND...` runs a command with one of each, for the tests that need them.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx

from app.errors import Unavailable

_PATIENCE_SECONDS = 300
# Quick to start and light on a small machine, at some cost in speed once warm.
_JVM_OPTIONS = "-Xms512m -Xmx512m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -javaagent:agent/opensearch-agent.jar"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


class Engine:
    """One server, which may be stopped and started again on the same data and port."""

    def __init__(self, folder: Path, command: Sequence[object], url: str, **environment: str) -> None:
        self.folder, self.url = folder, url
        self._command, self._environment = command, environment

    def start(self) -> None:
        with (self.folder / "log").open("ab") as log:
            self.process = _launch(self._command, self.folder, log, env=os.environ | self._environment)

    def stop(self) -> None:
        """As a crash would. PostgreSQL takes SIGQUIT for that, and ends its own children."""
        self.process.send_signal(signal.SIGQUIT if self.url.startswith("postgres") else signal.SIGKILL)
        self.process.wait()

    def wait(self, nodes: int = 1) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not self._answers(nodes):
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise Unavailable("engine_failed", f"{self.url} did not start:\n{(self.folder / 'log').read_text()}")
            time.sleep(0.3)

    def _answers(self, nodes: int) -> bool:
        if self.url.startswith("postgres"):
            return not subprocess.run([_postgres_program("pg_isready"), "--quiet", "--dbname", self.url]).returncode
        with suppress(httpx.TransportError):
            health = f"{self.url}/_cluster/health?wait_for_nodes={nodes}&wait_for_status=yellow"
            return httpx.get(health, trust_env=False).is_success
        return False


@contextmanager
def engines(search_nodes: int = 1) -> Iterator[tuple[Engine, list[Engine]]]:
    """PostgreSQL and an OpenSearch cluster. The first node manages the cluster, and every node holds data."""
    with ExitStack() as stack:
        folders = [Path(stack.enter_context(tempfile.TemporaryDirectory())) for _ in range(search_nodes + 1)]
        manager_port = free_port()
        nodes = [_opensearch(folder, number, manager_port) for number, folder in enumerate(folders[1:])]
        postgres = _postgres(folders[0])
        for engine in (postgres, *nodes):
            engine.start()
            stack.callback(engine.stop)
        for engine in (postgres, *nodes):
            engine.wait(search_nodes)
        yield postgres, nodes


def _postgres(folder: Path) -> Engine:
    initdb = [_postgres_program("initdb"), "data", "-U", "medspan", "-A", "trust", "-E", "UTF8", "--no-sync"]
    # An ICU locale sorts as users' databases do, which the C locale would hide.
    _launch([*initdb, "--locale=C", "--locale-provider=icu", "--icu-locale=en"], folder, subprocess.DEVNULL).wait()
    port = free_port()
    command = [_postgres_program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", ""]
    return Engine(folder, command, f"postgresql://medspan@127.0.0.1:{port}/postgres")


def _postgres_program(name: str) -> Path:
    """Debian keeps the server's programs off the PATH."""
    if not (initdb := shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)):
        raise Unavailable("engine_missing", "PostgreSQL is not installed. Run .ci/install-engines.")
    return Path(initdb).resolve().with_name(name)


def _opensearch(folder: Path, number: int, manager_port: int) -> Engine:
    prefix = Path(os.environ.get("OPENSEARCH_PREFIX") or Path(tempfile.gettempdir(), "medspan-opensearch"))
    if not (home := prefix / "libexec/opensearch").exists():
        raise Unavailable("engine_missing", f"OpenSearch is not installed in {prefix}. Run .ci/install-engines.")
    port = free_port()
    settings = {
        "node.name": f"node{number}",
        "node.roles": "[data]" if number else "[cluster_manager, data]",
        "path.data": folder / "data",
        "path.logs": folder / "logs",
        "network.host": "127.0.0.1",
        "http.port": port,
        "transport.port": free_port() if number else manager_port,
        "discovery.seed_hosts": f"127.0.0.1:{manager_port}",
        "cluster.initial_cluster_manager_nodes": "node0",
        "cluster.routing.allocation.disk.threshold_enabled": "false",
    }
    (config := folder / "config").mkdir()
    (config / "opensearch.yml").write_text("".join(f"{name}: {value}\n" for name, value in settings.items()))
    (config / "jvm.options").write_text("\n".join([*_JVM_OPTIONS.split(), f"-Djava.io.tmpdir={folder}"]))
    shutil.copy(home / "config/log4j2.properties", config)
    places = {"JAVA_HOME": prefix / "lib/jvm", "PATH_CONF": config, "TMPDIR": folder}
    environment = {f"OPENSEARCH_{name}": str(path) for name, path in places.items()}
    return Engine(folder, [home / "bin/opensearch"], f"http://127.0.0.1:{port}", **environment)


def _launch(command: Sequence[object], folder: Path, log: Any, **options: Any) -> subprocess.Popen[bytes]:
    if os.geteuid() == 0:  # Both servers refuse to run as root.
        options["user"] = "nobody"
        for path in (folder, *folder.glob("config")):
            shutil.chown(path, "nobody")
    return subprocess.Popen([*map(str, command)], cwd=folder, stdout=log, stderr=log, **options)


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with engines() as (postgres, (opensearch,)):
        found = {"TEST_POSTGRES_URL": postgres.url, "TEST_OPENSEARCH_URL": opensearch.url}
        sys.exit(subprocess.run(sys.argv[1:], env=os.environ | found).returncode)


if __name__ == "__main__":
    main()
