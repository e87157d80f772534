import pytest

from app.corpus.formats import read_sources


@pytest.fixture
def read(tmp_path):
    """Writes a file and returns its records."""

    def read(name, content, **columns):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_sources([path], columns))

    return read
