"""`python -m tests.api.fuzzing [OPTIONS]` runs Schemathesis over every call of a scratch server on loopback.

The options go to `schemathesis run`. Nothing can reach another host: PubMed is a mock, and the model hub is switched
off, so run `medspan models pull` first.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

from benchmarks.server import serve
from tests.corpus.formats.mock_ncbi import mock_ncbi

KEY = "a-key-for-this-scratch-server"
_FOLDER = Path(__file__).resolve().parent
_OFFLINE = {"HF_HUB_OFFLINE": "1", "no_proxy": "*", "SCHEMATHESIS_HOOKS": str(_FOLDER / "fuzzing_hooks.py")}
_DOCUMENTS = [{"id": "sample-ethosuximide", "text": "Ethosuximide blocks T-type calcium channels."}]


def fuzz(*options, **settings):
    """Returns Schemathesis's exit code."""
    with (
        patch.dict(os.environ, _OFFLINE),
        tempfile.TemporaryDirectory(prefix="medspan-fuzzing-") as scratch,
        mock_ncbi({1: "2020/01/01"}) as ncbi,
        serve(Path(scratch) / "data", api_key=KEY, ncbi_url=ncbi.url, **settings) as server,
    ):
        server.client.headers["Authorization"] = f"Bearer {KEY}"
        server.post("/collections/demo/documents", {"documents": _DOCUMENTS})
        command = [sys.executable, "-m", "schemathesis.cli", "--config-file", _FOLDER / "schemathesis.toml", "run"]
        target = [str(server.client.base_url.join("/openapi.json")), "--header", f"Authorization: Bearer {KEY}"]
        return subprocess.run([*command, *target, *options], cwd=scratch, check=False).returncode


if __name__ == "__main__":
    sys.exit(fuzz(*sys.argv[1:]))
