import json
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.api import body_limit
from app.api.body_limit import MAX_VALUES, check_shape
from app.errors import InvalidInput, TooLarge

JSON = {"content-type": "application/json"}
_AWKWARD = st.text('\\"[]{},a≢', max_size=6)
_VALUES = st.recursive(
    _AWKWARD | st.none(), lambda inner: st.lists(inner, min_size=1) | st.dictionaries(_AWKWARD, inner, min_size=1)
)


def shape(value):
    """How deep it is, and how many values it holds."""
    if not isinstance(value, list | dict):
        return 0, 0
    depths, counts = zip(*map(shape, value.values() if isinstance(value, dict) else value), strict=True)
    return 1 + max(depths), len(value) + sum(counts)


@given(_VALUES, st.integers(1, 9), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_depth_and_size_are_exact_whatever_the_strings_hold(value, block, encoding):
    body, (depth, count) = json.dumps([value], ensure_ascii=False).encode(encoding), shape([value])
    with patch.multiple(body_limit, MAX_DEPTH=depth, _BLOCK_BYTES=block):
        check_shape(body, count)
        with pytest.raises(TooLarge):
            check_shape(body, count - 1)
    with patch.multiple(body_limit, MAX_DEPTH=depth - 1, _BLOCK_BYTES=block), pytest.raises(InvalidInput):
        check_shape(body, 10**6)


@pytest.mark.parametrize(
    ("body", "code"), [(b"[" * 100, "nested_too_deep"), (b"[" + b"{}," * MAX_VALUES, "too_many_values")], ids=len
)
def test_a_body_past_a_limit_is_refused_unparsed(demo_client, body, code):
    assert demo_client.post("/answer", content=body, headers=JSON).json()["code"] == code


@pytest.mark.parametrize(
    "fields",
    [
        {"passages": [{"txet": "So."}] * 10_000},
        {"filters": {"ids": [None] * 10_000}},
        {"filters": {"metadata": dict.fromkeys(map(str, range(10_000)))}},
        dict.fromkeys(map(str, range(10_000))),
    ],
)
def test_a_mistake_made_many_times_costs_one_error(demo_client, fields):
    with patch("app.api.problems._ERRORS_LISTED", 10**6):
        response = demo_client.post("/answer", json={"question": "Why?", **fields})
    assert response.status_code == 422 and len(response.text) < 1000


@pytest.mark.parametrize(("top_k", "status"), [(3.0, 200), (3.5, 422), (True, 422)])
def test_a_whole_number_is_what_json_schema_takes_for_one(demo_client, top_k, status):
    assert demo_client.post("/retrieve", json={"query": "naloxone", "top_k": top_k}).status_code == status


@pytest.mark.parametrize(("depth", "size", "status"), [(60, 1, 200), (61, 1, 422), (1, 10**6, 422)])
def test_metadata_within_the_limits_comes_back(demo_client, depth, size, status):
    metadata = {"a": json.loads("[" * depth + json.dumps("x" * size) + "]" * depth)}
    passage = {"text": "Naloxone reverses opioid overdose.", "metadata": metadata}
    response = demo_client.post("/answer", json={"question": "What reverses opioid overdose?", "passages": [passage]})
    assert response.status_code == status
    assert status != 200 or response.json()["answers"][0]["evidence"][0]["metadata"] == metadata
