"""Each test here runs on the embedded store and index, and again on PostgreSQL and OpenSearch.

`python -m benchmarks.engines pytest` starts those. Without them their half is skipped, unless REQUIRE_ENGINES is set.
"""

import os
from contextlib import closing
from uuid import uuid4

import httpx
import psycopg
import pytest

from app.corpus.library import Library
from app.settings import Settings

MIXES = ["sqlite+tantivy", "postgres+opensearch", "postgres+tantivy", "sqlite+opensearch"]


def pytest_generate_tests(metafunc):
    """A test marked `mixes()` runs on all four, and one marked `mixes(NAME)` on those named."""
    if "mix" in metafunc.fixturenames:
        marker = metafunc.definition.get_closest_marker("mixes")
        metafunc.parametrize("mix", (marker.args or MIXES) if marker else MIXES[:2])


def server_url(variable):
    if variable not in os.environ:
        stop = pytest.fail if os.environ.get("REQUIRE_ENGINES") else pytest.skip
        stop("PostgreSQL and OpenSearch are not running: `make test-engines` starts them")
    return os.environ[variable]


@pytest.fixture
def new_settings(tmp_path):
    """Gives an empty install of a mix. In PostgreSQL that is a schema, which is quicker to make than a database."""
    schemas, made = [], []

    def new(mix, **values):
        if "opensearch" in mix:
            values["search_url"] = server_url("TEST_OPENSEARCH_URL")
        if "postgres" in mix:
            url, name = server_url("TEST_POSTGRES_URL"), f"test_{uuid4().hex}"
            with psycopg.connect(url) as connection:
                connection.execute(f"CREATE SCHEMA {name}")
            schemas.append(name)
            values["database_url"] = f"{url}?options=-csearch_path%3D{name}"
        made.append(Settings(data_dir=tmp_path / f"data{len(made)}", **values))
        return made[-1]

    yield new
    for settings in (each for each in made if each.search_url):
        with closing(Library(settings)) as library:
            for collection in library.collections():
                library.delete_collection(collection.name)
    for name in schemas:
        with psycopg.connect(server_url("TEST_POSTGRES_URL")) as connection:
            connection.execute(f"DROP SCHEMA {name} CASCADE")


@pytest.fixture
def settings(new_settings, mix):
    return new_settings(mix)


@pytest.fixture
def elsewhere(settings, tmp_path):
    """The same install from another process: on another host, where the store allows."""
    return settings.model_copy(update={"data_dir": tmp_path / "other-host"}) if settings.database_url else settings


@pytest.fixture(scope="session")
def opensearch():
    with httpx.Client(base_url=server_url("TEST_OPENSEARCH_URL"), trust_env=False, timeout=60) as client:
        yield client
