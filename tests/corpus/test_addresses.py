import socket
import sys
import traceback
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.corpus.addresses import split_credentials
from app.corpus.library import Library
from app.corpus.opensearch.cluster import parse_nodes
from app.errors import MedspanError
from app.settings import Settings


@pytest.mark.parametrize(
    ("url", "parts"),
    [
        ("postgres://db:5432/x", ("postgres://db:5432/x", None, None)),
        ("postgres://me@db:5432/x", ("postgres://db:5432/x", "me", None)),
        ("postgres://me:p@ss/w#r:d?@db/x?sslmode=require", ("postgres://db/x?sslmode=require", "me", "p@ss/w#r:d?")),
        ("postgres://me@azure:pw@db/x", ("postgres://db/x", "me@azure", "pw")),
        ("postgres://db:5432/x?user=me@azure", ("postgres://db:5432/x?user=me@azure", None, None)),
    ],
)
def test_credentials_are_found_as_people_paste_them(url, parts):
    assert split_credentials(url) == parts


@given(st.text(min_size=1))
def test_any_password_may_be_escaped(password):
    assert split_credentials(f"https://me:{quote(password, safe='')}@a:1") == ("https://a:1", "me", password)


def test_nodes_share_the_credentials():
    nodes, credentials = parse_nodes("https://me:a,b@one:9200/, HTTP://two/search,")
    assert [tuple(node.values()) for node in nodes] == [("one", 9200, "", True), ("two", 80, "/search", False)]
    assert credentials == ("me", "a,b")


@pytest.fixture
def closed_port():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield unheard.getsockname()[1]


@pytest.mark.parametrize(
    ("setting", "url", "code"),
    [
        ("database_url", "postgres://me:s3cret@HERE/x", "database_unavailable"),
        ("database_url", " postgresql+psycopg2://me:x@s3cret/@HERE/x?sslmode=require\n", "database_unavailable"),
        ("database_url", "postgresql://HERE/x?password=s3cret", "database_unavailable"),
        ("database_url", "postgresql://HERE/x?password=s3cret%zz", "invalid_setting"),
        ("database_url", "postgresql://me:s3cret@HERE/x?nonsense=1", "invalid_setting"),
        ("database_url", "postgresql://127.0.0.1:s3cret/x", "invalid_setting"),
        ("database_url", "mysql://me:s3cret@HERE/x", "unsupported_database"),
        ("search_url", "http://me:s3cret@HERE", "search_unavailable"),
        ("search_url", "me:s3cret@HERE", "invalid_setting"),
        ("search_url", "http://127.0.0.1:s3cret", "invalid_setting"),
        ("search_url", "http://me:s3cret@HERE,HERE", "invalid_setting"),
    ],
)
def test_a_url_that_fails_is_explained_without_its_password(tmp_path, closed_port, setting, url, code):
    settings = Settings(data_dir=tmp_path, **{setting: url.replace("HERE", f"127.0.0.1:{closed_port}")})
    with pytest.raises(MedspanError) as failure:
        Library(settings).check()
    assert failure.value.code == code
    assert "s3cret" not in "".join([*traceback.format_exception(failure.value), repr(settings)])


@pytest.mark.parametrize(
    ("setting", "scheme", "module", "extra"),
    [("database_url", "postgres", "psycopg", "postgres"), ("search_url", "http", "opensearchpy", "opensearch")],
)
def test_a_missing_extra_is_named(tmp_path, monkeypatch, closed_port, setting, scheme, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(MedspanError, match=rf"\[{extra}\]"):
        Library(Settings(data_dir=tmp_path, **{setting: f"{scheme}://127.0.0.1:{closed_port}"}))
