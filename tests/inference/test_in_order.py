from itertools import count, islice

from app.inference.in_order import in_order


def test_results_keep_their_order_and_an_endless_input_is_read_lazily():
    assert list(islice(in_order(str, count()), 500)) == list(map(str, range(500)))
