import pytest
from hypothesis import given
from hypothesis import strategies as st

from activecc.ui.controller.duplicates.differences import cut, differences

SIGNS = ("{}", "~{}~", "[{}]", "<{}>")


def spelt(text, other):
    return "".join(SIGNS[grade].format(piece) for piece, grade in differences(text, other))


@pytest.mark.parametrize(
    ("text", "other", "marked"),
    [
        ("John Smith", "smith, jon", "~Jo~[h]~n~ Smith"),
        ("Jon Smith", "John Smith", "~Jon~ Smith"),
        ("12 Old Mill Road", "12 Station Road", "12 <Old Mill> Road"),
        ("Canon CLI-8C ink", "Canon CLI8C ink", "Canon CLI-8C ink"),
        ("310/246-1501", "(310) 2461501", "310/246-1501"),
        ("Lumix DMCTZ5K", "Lumix DMC-TZ5", "Lumix ~DMCTZ5~[K]"),
        ("Lumix DMC-TZ5", "Lumix DMCTZ5K", "Lumix ~DMC-TZ5~"),
        ("İzmir Saarbrücken", "İzmir Saarbrucken", "İzmir ~Saarbr~[ü]~cken~"),
        ("北京市朝阳区建国路88号", "北京建国路86号", "北京<市朝阳区>建国路<88>号"),
        ("red big old hat", "big hat", "<red> big <old> hat"),
    ],
)
def test_words_and_letters_are_marked(text, other, marked):
    assert spelt(text, other) == marked


@given(st.text("abİß1 -\n<é"), st.text("abİß1 -\n<é"), st.integers(1, 9))
def test_the_pieces_make_the_text(text, other, length):
    pieces = differences(text, other)
    assert "".join(piece for piece, _ in pieces) == text
    assert "".join(piece for piece, _ in cut(pieces, length)).rstrip("…") == text[:length]
    assert not any(grade for _, grade in differences(text, text))
