"""A server whose data folder is on a small file system that is filled. Needs Linux's `unshare`, but not root."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from app.settings import Settings
from benchmarks.server import Server, launch, serve
from benchmarks.storage.ledger import COLLECTION, Ledger, expect, wait_for
from benchmarks.suite import Run
from benchmarks.tables import table

# With each amount left, a different step of a write is the one that fails.
_KIBIBYTES_LEFT = (0, 4, 16, 48, 100, 200, 400, 1000)
_IN_A_NAMESPACE = 'mount -t tmpfs -o size=64m tmpfs "$1" && exec "$0" -m benchmarks.storage.full_disk "$1"'


def run(run: Run) -> str:
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", _IN_A_NAMESPACE, sys.executable, str(run.scratch)]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()


def _measure(disk: Path) -> str:
    data, ballast, ledger = disk / "data", disk / "ballast", Ledger()

    def fill(kibibytes_left: int) -> None:
        ballast.write_bytes(bytes(shutil.disk_usage(disk).free - (kibibytes_left << 10)))

    with serve(data, until="/health", job_lease_seconds="3") as server:
        ledger.write(server.client)
        for kibibytes in _KIBIBYTES_LEFT:
            fill(kibibytes)
            while (reply := ledger.write(server.client, padding=2000)) is not None and reply.is_success:
                pass
            expect(reply is not None and reply.status_code == 507, f"a write gets a 507 ({reply and reply.text})")
            _check_while_full(server)
            ballast.unlink()
            expect((reply := ledger.write(server.client)) is not None and reply.is_success, "writes resume")
        fill(2000)
        job = ledger.start_import(server.client, 20_000)
        # Long enough for the import to fill the disk, and to be tried again on it.
        wait_for(lambda: _attempts(data) >= 3)
        ballast.unlink()
        rows = ledger.audit(server.client, Settings(data_dir=data, database_url=None, search_url=None))
        expect(server.client.get(job).json()["error"] is None, "the import carries on by itself")
        fill(100)
        with launch(data, "backup", disk / "backup") as backup:
            expect(backup.wait() == 1 and not list(disk.glob("*backup*")), "a backup that fails leaves no file")
    ballast.unlink()
    with closing(sqlite3.connect(data / "medspan.sqlite3")) as database:
        (integrity,) = database.execute("PRAGMA integrity_check").fetchone()
    expect(integrity == "ok", "the database is sound")
    times = f"{len(_KIBIBYTES_LEFT)} of {len(_KIBIBYTES_LEFT)}"
    first = ("Times that writes and uploads got a 507, searches a 200, and writes resumed once there was room", times)
    return table(["Measure", "Value"], [first, *rows, ("SQLite's integrity check", integrity)])


def _check_while_full(server: Server) -> None:
    upload = server.client.post(f"/collections/{COLLECTION}/imports", files={"file": ("a.txt", bytes(5 << 20))})
    expect(upload.status_code == 507, f"an upload gets a 507 ({upload.text})")
    server.post("/retrieve", {"query": "insulin"})


def _attempts(data: Path) -> int:
    with closing(sqlite3.connect(data / "medspan.sqlite3")) as database:
        return int(database.execute("SELECT max(attempt) FROM jobs").fetchone()[0])


if __name__ == "__main__":
    print(_measure(Path(sys.argv[1])))
