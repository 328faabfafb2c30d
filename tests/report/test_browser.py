"""The page as its reader meets it, in a real browser."""

import shutil
from contextlib import contextmanager

import pytest

import wordkin

playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
expect = playwright.expect
expect.set_options(timeout=30_000)

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture(scope="module")
def opened(browser):
    """One tab, as loading plotly.js is slow, and what it says or requests beyond a page."""
    tab, trouble = browser.new_page(), []
    tab.on("console", lambda message: trouble.append(message.text))
    tab.on("pageerror", lambda error: trouble.append(error))
    tab.on("request", lambda request: trouble.append(request.url))
    return tab, trouble


@contextmanager
def watched(opened, path):
    """The tab at a page. The console must stay silent, and nothing else may be requested."""
    (tab, trouble), address = opened, path.as_uri()
    tab.set_viewport_size({"width": 1280, "height": 900})
    if not tab.url.startswith(address):
        tab.goto(address)
        tab.wait_for_selector("#map .point")
    yield tab
    found, trouble[:] = [one for one in trouble if one != address], []
    assert not found


@pytest.fixture
def tab(opened, report):
    with watched(opened, report) as tab:
        yield tab


def look_up(tab, typed, word=None):
    tab.get_by_role("combobox").fill(typed)
    tab.keyboard.press("Enter")
    expect(tab.locator("#headword")).to_have_text(word or typed)


def test_search_shows_a_words_neighbours_collocates_and_lines(tab, corpus, vectors):
    expect(tab.locator("#notice")).to_contain_text("quotes the corpus")
    look_up(tab, "W50", "w50")
    nearest = [word for word, _ in vectors.most_similar("w50", topn=12)]
    expect(tab.locator("#neighbours th")).to_have_text(nearest)
    company = wordkin.collocates(corpus, "w50", topn=12)["word"].tolist()
    expect(tab.locator("#collocates th")).to_have_text(company)
    expect(tab.locator("#lines mark")).to_have_text(["w50"] * 5)
    look_up(tab, "CAFE", "café")
    tab.get_by_role("combobox").fill("zebra")
    expect(tab.get_by_role("status")).to_contain_text("“zebra” is not among")


def test_the_keyboard_alone_is_enough(tab):
    look_up(tab, "w1")
    tab.keyboard.press("/")
    tab.keyboard.type("w12")
    tab.keyboard.press("ArrowDown")
    second = tab.get_by_role("option").nth(1)
    expect(second).to_have_attribute("aria-selected", "true")
    word = second.locator("bdi").text_content()
    tab.keyboard.press("Enter")
    expect(tab.locator("#headword")).to_have_text(word)
    neighbour = tab.locator("#neighbours a").first.text_content()
    tab.keyboard.press("Tab")
    tab.keyboard.press("Enter")
    expect(tab.locator("#headword")).to_have_text(neighbour)
    expect(tab.locator("#headword")).to_be_focused()
    tab.go_back()
    expect(tab.locator("#headword")).to_have_text(word)


def test_markup_in_the_corpus_stays_text(tab, markup):
    expect(tab.locator("h1")).to_have_text(markup[0])
    for word in markup:
        look_up(tab, word)
        expect(tab.locator("#lines mark").first).to_have_text(word)
        expect(tab.locator("#map text").get_by_text(word, exact=True)).to_have_count(1)
    expect(tab.locator("#rates .xtick").last).to_have_text("<i>2000</script>")
    assert tab.evaluate("window.ran") is None
    assert tab.locator("script").count() == 4
    assert tab.locator("img, i").count() == 0


@pytest.mark.parametrize(("word", "step"), [("שפה", -1), ("كتاب", -1), ("café", 1)])
def test_a_line_runs_in_the_direction_of_its_script(tab, word, step):
    look_up(tab, word)
    parts = tab.locator("#lines .line").first.locator("> *").all()
    edges = [part.bounding_box()["x"] for part in parts]
    assert edges[::step] == sorted(edges)


def test_the_map_zooms_moves_and_opens_a_word(tab):
    def span():
        return tab.evaluate("document.getElementById('map').layout.xaxis.range")

    look_up(tab, "w60")
    whole = span()
    tab.locator("#map").press("+")
    near = span()
    assert near[1] - near[0] == pytest.approx((whole[1] - whole[0]) / 2)
    tab.locator("#map").press("ArrowRight")
    assert span()[0] > near[0]
    tab.get_by_role("button", name="All").click()
    assert span() == whole
    label = tab.locator("#map .trace").nth(1).locator("text").first
    word, box = label.text_content(), label.bounding_box()
    first_letter = box["x"] + 4, box["y"] + box["height"] / 2  # which is nearer to another dot
    tab.mouse.move(*first_letter)
    expect(tab.locator("#map .hovertext")).to_have_text(word)
    tab.mouse.click(*first_letter)
    expect(tab.locator("#headword")).to_have_text(word)


def test_a_changed_word_leads_to_its_evidence(tab):
    tab.locator("#change").get_by_role("link", name="w46", exact=True).click()
    expect(tab.locator("#verdict")).to_contain_text("Its use differs")
    expect(tab.locator("#evidence mark")).to_have_text(["w46"] * 6)
    expect(tab.locator("#rates .point")).to_have_count(2)
    expect(tab.locator("#headword")).to_be_in_viewport()
    look_up(tab, "w0")
    expect(tab.locator("#verdict")).to_contain_text("No significant difference")


@pytest.mark.parametrize("width", [340, 800])
def test_a_narrow_screen_does_not_scroll_sideways(tab, markup, width):
    tab.set_viewport_size({"width": width, "height": 700})
    look_up(tab, markup[0])
    assert tab.evaluate("document.documentElement.scrollWidth") <= width


def test_the_smallest_page_works_too(opened, tmp_path):
    vectors = wordkin.Vectors(["aa", "bb"], [[1, 0], [1, 1]])
    path = wordkin.write_report(["aa bb cc"], tmp_path / "r.html", vectors=vectors, lines=0)
    with watched(opened, path) as tab:
        look_up(tab, "cc")
        expect(tab.locator("#neighbours")).to_have_text("The word has no vector.")
