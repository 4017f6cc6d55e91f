"""Output leads with the answer, and stays short."""

import pytest
from scenes import tiny_scene

import detecteval

BOX = (0, 0, 10, 10)


def text_of(result):
    return " ".join(str(result).split())


def test_many_classes_are_cut_to_the_weakest():
    objects = [(image, f"c{label:02d}", BOX) for label in range(40) for image in range(10)]
    found = [(image, name, BOX, 0.9 - image / 10) for image, name, _ in objects if name != "c07" or image < 2]
    result = detecteval.evaluate(*tiny_scene([*objects, (0, "lone", BOX)], [*found, (0, "ghost", BOX, 0.9)]))
    text = text_of(result)
    order = [text.index(part) for part in ("mAP", "All boxes", "The 15 weakest of 41", "c07", "lone")]
    assert order == sorted(order)
    assert "c39" not in text
    assert "Not shown: 1 class without objects ('ghost'), with 1 false alarm." in text
    assert "c39" in "".join(map(str, result._view().blocks(details=True)))


@pytest.mark.parametrize(
    ("counts", "verdict"),
    [
        ((120, 434, 13, 465), "is not met: specificity is 52% and needs 70%."),
        ((95, 301, 5, 699), "is not met: specificity is 69.9% and needs 70%."),
        ((9, 3, 1, 7), "is met: sensitivity is 90% and needs 90%, and specificity is 70% and needs 70%."),
    ],
)
def test_a_target_gets_a_verdict_in_words(counts, verdict):
    result = detecteval.counts(**dict(zip(("tp", "fp", "fn", "tn"), counts, strict=True)), target="who-tb-2014")
    assert f"The WHO 2014 target {verdict}" in text_of(result)
    assert result._repr_html_().startswith("<p>The WHO 2014 target")


def test_a_target_names_the_classes_that_miss_it(examples):
    sides = examples / "waste/truth.json", examples / "waste/checkpoints/epoch30.json"
    # The detector gives no box at all to 5 of the 33 images with glass.
    expected = "is not met by 1 of 4: for 'glass', sensitivity reaches at most 85% and needs 90%."
    assert expected in text_of(detecteval.evaluate(*sides, target="who-tb-2014"))


def test_slices_have_intervals_unasked(waste, examples):
    result = detecteval.evaluate(*waste, slices=examples / "waste/sites.csv")
    whole = result.per_slice.query("`class` == '(all)'")
    for name in ("AP", "pooled_box_recall", "pooled_false_alarms_per_image"):
        assert ((whole[f"{name}_low"] < whole[name]) & (whole[name] < whole[f"{name}_high"])).all()
        assert f"({whole[f'{name}_low'].iloc[0]:.3f}-" in text_of(result)
