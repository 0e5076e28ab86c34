import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from compactor.install.jsonc import Document

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text('a"\\/*,]}\n é'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab/", max_size=3), inner, max_size=3),
    max_leaves=6,
)
gaps = st.sampled_from(["", " ", "\n", "\r\n\t", " // a, }\n", '/* " ] */', "\n  /* a\n b */\n"])


@st.composite
def written(draw, items):
    """A list with any spaces and comments between its tokens."""
    members = [draw(gaps) + json.dumps(item) + draw(gaps) for item in items]
    return f"{draw(gaps)}[{','.join(members)}]{draw(gaps)}"


@given(st.data(), st.lists(values, min_size=1, max_size=3), values)
def test_removing_what_was_added_gives_back_the_same_text(data, items, new):
    text = data.draw(written(items))
    grown = Document(text).with_member((), new)
    assert grown.root.value == [*items, new]
    assert grown.without((len(items),)).text == text


@given(st.data(), st.lists(values, min_size=1, max_size=4))
def test_any_member_can_be_removed_and_the_comments_stay(data, items):
    text, index = data.draw(written(items)), data.draw(st.integers(0, len(items) - 1))
    shrunk = Document(text).without((index,))
    assert shrunk.root.value == items[:index] + items[index + 1 :]
    assert shrunk.text.count("// a, }") == text.count("// a, }")


def test_a_new_member_is_laid_out_like_its_neighbours():
    document = Document('{\r\n\t"a": 1 // one\r\n}').with_member((), [2], "b")
    assert document.text == '{\r\n\t"a": 1, // one\r\n\t"b": [\r\n\t\t2\r\n\t]\r\n}'
    assert Document('{"a": 1}').with_member((), [2], "b").text == '{"a": 1, "b": [2]}'


def test_the_last_of_two_equal_keys_counts():
    assert Document('{"a": [1], "a": [2]}').with_member(("a",), 3).text == '{"a": [1], "a": [2, 3]}'


@pytest.mark.parametrize(
    "text", ["{", "[1,]", '{"a": 1,}', "{a: 1}", "{} {}", "[1 2]", "/* open", '["\n"]', "[" * 5000]
)
def test_what_no_host_would_read_is_refused(text):
    with pytest.raises(json.JSONDecodeError):
        Document(text)
