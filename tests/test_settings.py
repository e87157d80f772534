"""Settings are checked as they are read, before anything is sent anywhere."""

import pytest

from app.errors import InvalidInput
from app.settings import Settings


@pytest.mark.parametrize(
    "url",
    [
        "example.org/eutils",
        "ftp://example.org",
        "https://",
        "http://exa mple.org",
        "http://example.org:port",
        "http://[::1",
        "https://me:s3cret@example.org/eutils?api_key=s3cret",
        " ",
    ],
)
def test_a_malformed_ncbi_url_is_a_bad_setting(monkeypatch, url):
    monkeypatch.setenv("MEDSPAN_NCBI_URL", url)
    with pytest.raises(InvalidInput, match="MEDSPAN_NCBI_URL: it must be") as refusal:
        Settings()
    assert refusal.value.code == "invalid_setting" and "s3cret" not in refusal.value.detail


def test_an_ncbi_url_is_taken_as_people_paste_it():
    assert Settings(ncbi_url=" HTTPS://example.org:8443/eutils/\n").ncbi_url == "https://example.org:8443/eutils"
