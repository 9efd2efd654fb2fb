import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from litbrief.errors import InvalidArgument
from litbrief.reading.json_values import json_values

SCALARS = st.none() | st.booleans() | st.floats(-1e30, 1e30) | st.text(max_size=60)
RECORDS = st.lists(SCALARS | st.dictionaries(st.text(), SCALARS | st.lists(SCALARS)), max_size=6)


class Trickle(io.StringIO):
    def __init__(self, text, step):
        super().__init__(text)
        self.step = step

    def read(self, _):
        return super().read(self.step)


@given(RECORDS, st.integers(1, 50), st.sampled_from([None, 2]))
def test_lists_and_lines_read_alike_however_they_arrive(records, step, indent):
    lines = "\n".join(json.dumps(record, indent=indent) for record in records)
    for text in (json.dumps(records, indent=indent), lines):
        assert list(json_values(Trickle(text, step), 10**6)) == records


@given(RECORDS, st.data())
def test_a_list_that_is_cut_short_is_refused(records, data):
    text = json.dumps(records)
    with pytest.raises(InvalidArgument, match="cut short"):
        list(json_values(io.StringIO(text[: data.draw(st.integers(1, len(text) - 1))]), 10**6))


def test_the_nan_that_pandas_writes_is_a_missing_value():
    assert list(json_values(io.StringIO('[{"text": NaN}]'), 100)) == [{"text": None}]


@pytest.mark.parametrize(("start", "cause"), [('["', "larger than"), ("[{oops", "damaged")])
def test_a_fault_early_in_a_long_file_is_named(start, cause):
    with pytest.raises(InvalidArgument, match=cause):
        list(json_values(io.StringIO(start + "x" * 10**6), 1000))
