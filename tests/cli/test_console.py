"""How the commands end when something goes wrong, and what they may write to a terminal."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.cli.console import one_line, run_command, stdout
from app.cli.main import main
from tests.corpus.formats.mock_ncbi import mock_ncbi

# A shell's background jobs inherit an ignored Ctrl-C.
_HEED_CTRL_C = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
MEDSPAN = [sys.executable, "-c", f"{_HEED_CTRL_C}; from app.cli.main import main; main()"]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MEDSPAN_DATA_DIR", str(tmp_path / "data"))
    Path("a.txt").write_text("Insulin lowers glucose.")

    def run(*words):
        monkeypatch.setattr("sys.argv", ["medspan", *words])
        main()
        return capsys.readouterr().out

    run("ingest", "a.txt")
    return run


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["asc"], 2, "Did you mean 'ask'?"),
        (["ask", "what", "is", "this"], 2, "Put quotes around"),
        (["ask", "why", "--type", "essay"], 2, "'yesno'"),
        (["ask", "why", "--min-score", "nan"], 2, "--min-score"),
        (["ask", " "], 1, "Give a question"),
        (["ask", "why", "--where", "journal"], 1, "FIELD=VALUE"),
        (["ask", "why", "--year-from", "2024", "--year-to", "2020"], 1, "--year-from is after --year-to"),
        (["ingest", "\x1b[2J\nb.txt"], 1, " [2J b.txt"),
        (["generate-qa", "--out", "a.txt/pairs.csv"], 1, "a folder is needed"),
        (["generate-qa", "--out", "pairs.csv", "--limit", "9" * 30], 2, "--limit"),
        (["models", "use"], 2, "models use --help"),
    ],
)
def test_a_mistake_gets_one_line(run, capsys, words, status, cause):
    with pytest.raises(SystemExit) as ended:
        run(*words)
    printed = capsys.readouterr()
    (line,) = printed.err.splitlines()
    assert (ended.value.code, printed.out) == (status, "") and cause in line


def test_bytes_that_do_not_decode_are_no_obstacle(run, monkeypatch):
    with mock_ncbi({1: "2020/01/01"}) as ncbi:
        monkeypatch.setenv("MEDSPAN_NCBI_URL", ncbi.url)
        assert "1 added" in run("ingest", "--pubmed", "caf\udce9")


def test_listings_come_as_json(run):
    assert json.loads(run("collections", "--json")) == {"collections": [{"name": "default", "documents": 1}]}
    bundles = json.loads(run("models", "list", "--json"))["bundles"]
    assert sum(each["in_use"] for each in bundles if each["stage"] == "reader") == 1


@given(st.text(st.characters(max_codepoint=0x100)))
def test_no_control_character_reaches_the_terminal(text):
    with stdout.capture() as printed:
        stdout.print(f"[bold]{text}")
    assert printed.get().startswith("[bold]") and len(one_line(text)) == len(text)
    assert not any(ord(each) < 0x20 or 0x7F <= ord(each) < 0xA0 for each in printed.get().replace("\n", ""))


@pytest.mark.skipif(os.name == "nt", reason="It needs POSIX pipes.")
def test_a_closed_pipe_ends_quietly(run):
    reading, writing = os.pipe()
    os.close(reading)
    ended = subprocess.run([*MEDSPAN, "export"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (ended.returncode, ended.stderr) == (1, b"")


@pytest.mark.skipif(os.name == "nt", reason="It needs POSIX signals.")
def test_ctrl_c_ends_quietly(run, monkeypatch):
    with mock_ncbi({}) as ncbi:
        monkeypatch.setenv("MEDSPAN_NCBI_URL", ncbi.url)
        ncbi.esearch = lambda _: process.send_signal(signal.SIGINT) or ""
        process = subprocess.Popen([*MEDSPAN, "ingest", "--pubmed", "insulin"], stderr=subprocess.PIPE)
        assert (process.communicate()[1], process.returncode) == (b"", 130)


def test_ctrl_c_inside_an_import_ends_quietly():
    def command(standalone_mode):
        raise ImportError("initialization failed") from KeyboardInterrupt()

    with pytest.raises(SystemExit, match="130"):
        run_command(command)


def test_help_imports_nothing_heavy():
    script = "import sys, app.cli.main; print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split()
    assert "typer" in imported and not {"numpy", "sqlalchemy", "fastapi", "onnxruntime", "httpx"} & set(imported)
