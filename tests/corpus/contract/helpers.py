import json
import os
import subprocess
import sys
import time
from dataclasses import asdict

from pydantic import SecretStr

from app.corpus.documents import Document, Part
from app.corpus.importing import Tally
from app.corpus.jobs.uploads import new_upload_path, upload_folder

INSULIN = Document(
    "10.1/a", "insulin 🧬\0\uffff0", "T\0", {"year": 2020, "x": [1, {"y": None}, "\0"]}, (Part(0, 1, "Methods"),)
)
HEPARIN = Document("b", "heparin")
_PRELUDE = """
import os, sys, time
from app.corpus.documents import Document
from app.corpus.library import Library
from app.settings import Settings
settings = Settings()
library = Library(settings)
"""


def found(library, query):
    return sorted(hit.document.id for hit in library.search("c", query, 100))


def variables(settings):
    values = {name: getattr(settings, name) for name in ("data_dir", "database_url", "search_url", "job_lease_seconds")}
    return {
        f"MEDSPAN_{name.upper()}": value.get_secret_value() if isinstance(value, SecretStr) else str(value)
        for name, value in values.items()
        if value
    }


def start(settings, code, *arguments):
    """Another process, which has the `library` open."""
    return subprocess.Popen([sys.executable, "-c", _PRELUDE + code, *arguments], env=os.environ | variables(settings))


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.03)


def write_upload(settings, records):
    """For the job `job`. Every tenth line is broken."""
    lines = ["{" if n % 10 == 9 else json.dumps({"pmid": n + 1, "abstract": f"insulin {n}"}) for n in range(records)]
    new_upload_path(upload_folder(settings, "job"), 0, "papers.jsonl").write_text("\n".join(lines))


def queue_import(settings, queue, records):
    write_upload(settings, records)
    return queue.add("job", "import", "c", {"columns": {}})


def assert_done_once(library, queue, records):
    job, good = queue.get("job"), records * 9 // 10
    assert (job.status, job.progress, job.error) == ("succeeded", 1, None)
    assert job.report == asdict(Tally(records, added=good, skipped_count=records - good))
    places = [skip["place"] for skip in queue.rows("job")]
    assert places == [f"papers.jsonl, line {n}" for n in range(10, records + 1, 10)]
    assert library.collection("c").documents == len(library.search("c", "insulin", records)) == good
