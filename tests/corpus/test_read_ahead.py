import json

import pytest

from app.corpus import feeds, read_ahead
from app.errors import Unavailable


@pytest.fixture
def files(tmp_path):
    lines = [json.dumps({"id": str(number), "Body": "insulin " * 5000}) for number in range(20)]
    (tmp_path / "a.jsonl").write_text("\n".join([*lines, "{broken"]))
    (tmp_path / "b.txt").write_text("Heparin. " * 50_000)
    return [tmp_path]


def read(files):
    feed = feeds.file_feed(files, {"text": "Body"})
    return [(record, feed.place(), feed.share_done()) for record in feed.records]


def test_a_second_process_gives_the_same_records_places_and_progress(files, monkeypatch):
    expected = read(files)
    monkeypatch.setattr(feeds, "READ_AHEAD_BYTES", 0)
    assert len(expected) == 22
    assert read(files) == expected


def test_a_parser_that_dies_is_an_error_and_not_an_early_end(files, monkeypatch):
    monkeypatch.setattr(feeds, "READ_AHEAD_BYTES", 0)
    monkeypatch.setattr(read_ahead, "_PARSER", "no_such_module")
    with pytest.raises(Unavailable, match="died"):
        read(files)
