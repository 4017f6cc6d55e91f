"""The analysis names options as its caller would type them."""

import pytest
from scenes import tiny_scene

import detecteval

BOX = (0, 0, 9, 9)
SCENE = tiny_scene([(1, "a", BOX)], [(1, "a", (50, 50, 9, 9), 0.9), (1, "a", BOX, 0.8)])


@pytest.mark.parametrize(
    ("options", "keyword"),
    [({"max_dets": 1}, "`max_dets`"), ({"at": "f1"}, "`thresholds_from`"), ({"bootstrap": 20}, "`only_classes`")],
)
def test_warnings_and_notes_in_python_name_keywords(options, keyword):
    document = detecteval.evaluate(*SCENE, **options).to_dict()
    text = " ".join(entry["message"] for entry in document["warnings"] + document["notes"])
    assert keyword in text
    assert "--" not in text


def test_a_requirement_that_leads_nowhere_is_worded_for_each_caller(cli, waste):
    with pytest.raises(detecteval.InputError, match=r"^require\('ci/AP/0>0'\).*bootstrap=1000.*to_dict\(\)"):
        detecteval.evaluate(*waste).require("ci/AP/0>0")
    message = " ".join(cli("evaluate", *waste, "--require", "ci/AP/0>0").err.split())
    assert "--require 'ci/AP/0>0'" in message
    assert "--bootstrap 1000" in message
    assert "Run with --json - to see" in message
