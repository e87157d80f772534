import pytest

from app.corpus.documents import Document, is_retracted
from app.corpus.filters import Filters


@pytest.mark.parametrize(
    ("written", "expected"),
    [(None, False), ("", False), ("no", False), ("false", False), (0, False), (True, True), (" Yes", True), (1, True)],
)
def test_the_retraction_filter_agrees_with_the_warning(written, expected):
    document = Document("1", "Text.", metadata={"retracted": written})
    assert is_retracted(document.metadata) is expected
    assert Filters(metadata={"retracted": expected}).matches(document)
    assert not Filters(metadata={"retracted": not expected}).matches(document)
