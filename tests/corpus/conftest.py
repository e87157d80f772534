from contextlib import closing

import pytest

from app.corpus.library import Library
from app.settings import Settings


@pytest.fixture
def settings(tmp_path):
    return Settings(data_dir=tmp_path / "data")


@pytest.fixture
def library(settings):
    with closing(Library(settings)) as library:
        yield library
