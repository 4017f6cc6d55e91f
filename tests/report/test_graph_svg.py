"""A graph's SVG is held to matplotlib's drawing of the same graph."""

import base64
import io
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageFilter

import detecteval
from detecteval.report.plots import class_drawings, overall_drawings, render
from detecteval.report.plots.graph import Graph
from detecteval.report.plots.graph_axes import paint_graph

WASTE = Path(detecteval.__file__).parent / "examples/waste"
LABELS = np.arange(200) % 2
SCORES = LABELS + np.random.default_rng(0).normal(size=(14, 200))
BOX = {"image": ["a"], "class": ['<b> & "$\\x$"'], "bbox": [[0, 0, 9, 9]]}
RESULTS = {
    "boxes": lambda: detecteval.evaluate(WASTE / "truth.json", WASTE / "checkpoints/epoch30.json", bootstrap=20),
    "models": lambda: detecteval.compare(WASTE / "truth.json", WASTE / "checkpoints", bootstrap=20),
    "one box": lambda: detecteval.evaluate(BOX, BOX | {"score": [0.7]}, froc_rates=[0, 1, 3]),
    "logits": lambda: detecteval.classify(LABELS, 40 * SCORES[0], target="who-tb-2014"),
    "columns": lambda: detecteval.classify(LABELS, {f"run {row}": scores for row, scores in enumerate(SCORES)}),
    "no predictions": lambda: detecteval.ranked([], [], objects=3),
}


@pytest.fixture(scope="module", params=RESULTS)
def pairs(request):
    """Each graph of a result, as we write it and as matplotlib does."""
    result = RESULTS[request.param]()
    view, curves = result._explained_view(), result._curves
    drawings = overall_drawings(view, curves) + class_drawings(view, curves, view.names()[0], among=1)
    graphs = [drawing for drawing in drawings if isinstance(drawing.content, Graph)]
    assert graphs
    return [(render(drawing, ["svg"])["svg"], by_matplotlib(drawing)) for drawing in graphs]


def by_matplotlib(drawing):
    painted = drawing._replace(content=lambda ax: paint_graph(ax, drawing.content))
    return render(painted, ["svg"])["svg"]


def texts(svg):
    """With their places. matplotlib moves the lines of a title of several, and gives them no place."""
    elements = ElementTree.fromstring(svg).findall(".//{*}text")
    return sorted((text.text, float(text.get("x", "nan")), float(text.get("y", "nan"))) for text in elements)


def test_the_same_words_stand_in_the_same_places(pairs):
    for ours, theirs in pairs:
        for (word, *place), (expected_word, *expected_place) in zip(texts(ours), texts(theirs), strict=True):
            assert word == expected_word
            assert np.isnan(expected_place).all() or place == pytest.approx(expected_place, abs=2), word


def test_a_browser_shows_the_same_lines_and_areas(pairs, browser):
    tab = browser.new_page()

    def above_the_labels(svg):
        without_text = re.sub(rb"<text.*?</text>", b"", svg)
        tab.set_content(f'<img src="data:image/svg+xml;base64,{base64.b64encode(without_text).decode()}">')
        picture = Image.open(io.BytesIO(tab.locator("img").screenshot())).convert("RGB")
        pixels = np.asarray(picture.filter(ImageFilter.GaussianBlur(1.5)), int)  # dashes may start a little apart
        frame = ElementTree.fromstring(svg).find(".//{*}clipPath/{*}rect")
        return pixels[: round((float(frame.get("y")) + float(frame.get("height")) + 5) * 96 / 72)]

    for ours, theirs in pairs:
        difference = abs(above_the_labels(ours) - above_the_labels(theirs))
        assert (difference > 12).mean() < 0.002
    tab.close()
