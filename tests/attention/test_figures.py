import warnings

import matplotlib
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager, pyplot

from wordkin import WordkinError, WordkinWarning
from wordkin.plot.figures import as_labels, check_picture, get_axes, save_picture

# Private-use characters, so that the fonts of the machine make no difference.
UNDRAWABLE = "\U0010fff0\U0010fff1"


def labelled(words):
    ax, labels = get_axes(width=2, height=2), as_labels(words)
    for text in labels.texts:
        ax.text(0.1, 0.5, text, **labels.style)
    return ax


@pytest.mark.parametrize(
    ("name", "start"), [("a.png", b"\x89PNG"), ("a.SVG", b"<?xml"), ("a.pdf", b"%PDF")]
)
def test_awkward_words_are_saved_the_same_each_time(tmp_path, name, start):
    before, saved = matplotlib.rcParams.copy(), []
    for _ in range(2):
        with warnings.catch_warnings(action="error"):
            save_picture(labelled(["$$", "$a_$", "\x1b[0m\x00", "--><b>", "Ωя"]), tmp_path / name)
        saved.append((tmp_path / name).read_bytes())
    assert saved[0] == saved[1]
    assert saved[0].startswith(start)
    assert {**matplotlib.rcParams.copy(), "backend": 0} == {**before, "backend": 0}


def test_the_callers_axes_are_used_and_saving_closes_the_figure(tmp_path):
    figure, ax = pyplot.subplots()
    assert get_axes(ax) is ax
    save_picture(ax, tmp_path / "a.png")
    assert not pyplot.fignum_exists(figure.number)


def test_unknown_suffix_and_inputs_are_refused(tmp_path):
    with pytest.raises(WordkinError, match=r"\.png, \.svg or \.pdf"):
        check_picture(tmp_path / "a.txt")
    (tmp_path / "a.svg").touch()
    with pytest.raises(WordkinError, match="also an input"):
        check_picture(tmp_path / "a.svg", [tmp_path / "a.svg"])


def test_missing_characters_give_one_warning(tmp_path):
    with pytest.warns(WordkinWarning, match="Install the Noto font") as caught:
        save_picture(labelled([UNDRAWABLE, UNDRAWABLE[0], "tea"]), tmp_path / "a.png")
    assert len(caught) == 1


def test_a_newly_installed_font_is_used(tmp_path, monkeypatch):
    font, glyphs = FontBuilder(1000), [".notdef", "mark"]
    font.setupGlyphOrder(glyphs)
    font.setupCharacterMap({0x10FFF2: "mark"})
    font.setupGlyf({name: TTGlyphPen(None).glyph() for name in glyphs})
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (500, 0)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "Rare Script", "styleName": "Regular"})
    font.setupOS2()
    font.setupPost()
    font.save(tmp_path / "rare.ttf")
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [str(tmp_path / "rare.ttf")])
    monkeypatch.setattr(font_manager.fontManager, "ttflist", [*font_manager.fontManager.ttflist])
    with warnings.catch_warnings(action="error"):
        ax = labelled(["a\U0010fff2"])
        save_picture(ax, tmp_path / "a.png")
    assert "Rare Script" in ax.texts[0].get_fontfamily()
