"""One size of input, as texts, as files and as a stand-in for PubMed, with a store of its own."""

import json
import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

from app.answering.records import Kind
from app.corpus.export import as_json
from app.evaluation.datasets import LabelledQuestion, read_labelled, read_records
from app.evaluation.splits import read_split
from benchmarks.suite import Run
from benchmarks.synthetic_pubmed import article, papers, write_pubmed_xml

# Like every size in the two tables, it is that of the small input in a full run.
COLLECTION_SIZE = 2000
TABLE_QUESTIONS = ["Which disease was studied?", "What was the sample size?"]
_LONG_PAPER_CHARACTERS = 30_000

_dev_questions = cache(read_split)


class Inputs:
    def __init__(self, run: Run, scale: float) -> None:
        self._run, self._scale = run, scale
        self.folder = run.scratch / str(scale)
        self.store = self.folder / "store"
        self.folder.mkdir()
        self.papers = list(papers(run.abstracts, self.scaled(COLLECTION_SIZE)))
        self.by_id = {paper.id: paper for paper in self.papers}
        self.jsonl = self._write("papers.jsonl", "\n".join(map(json.dumps, self.documents(len(self.papers)))))
        self.xml = write_pubmed_xml(run.abstracts, self.folder / "xml", len(self.papers))
        covid = read_labelled(run.data / "covid-qa/200423_covidQA.json.gz")
        by_paper = {each.passages[0].text: each.text for each in covid}
        self.long_papers = [(asked, text) for text, asked in by_paper.items() if len(text) >= _LONG_PAPER_CHARACTERS]

    def scaled(self, size: int) -> int:
        return max(round(size * self._scale), 1)

    def documents(self, number: int, start: int = 0) -> list[dict[str, Any]]:
        return [as_json(paper) for paper in self.papers[start : start + number]]

    def question(self, turn: int, kind: Kind = "factoid") -> LabelledQuestion:
        """Another for each turn, so that no cache flatters a time."""
        return _dev_questions(self._run.data, "dev", kind)[turn]

    def bioasq_file(self, questions: int) -> Path:
        (batch,) = read_records(self._run.data / "bioasq/golden/10B1_golden.json")
        return self._write("bioasq.json", json.dumps({"questions": batch["questions"][:questions]}))

    @contextmanager
    def pubmed(self) -> Iterator[dict[str, str]]:
        """Settings that lead to a stand-in for NCBI on loopback, where every query finds all the papers."""
        by_id, choice = self.by_id, random.Random(0)

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
                if "id" in form:
                    articles = "".join(article(by_id[pmid], choice) for pmid in form["id"].split(","))
                    reply = f"<PubmedArticleSet>{articles}</PubmedArticleSet>"
                else:
                    found = list(filter(str.isdecimal, by_id))[: int(form["retmax"])]
                    reply = json.dumps({"esearchresult": {"count": len(found), "idlist": found}})
                self.send_response(200)
                self.end_headers()
                self.wfile.write(reply.encode())

            def log_message(self, *_: Any) -> None:
                pass

        with HTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            try:
                yield {"ncbi_url": f"http://127.0.0.1:{server.server_port}", "ncbi_api_key": "stand-in"}
            finally:
                server.shutdown()

    def _write(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text, encoding="utf-8")
        return self.folder / name
