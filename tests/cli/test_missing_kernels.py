"""An install without the compiled kernels says so once, when it matters."""

import json
import os
import subprocess
import sys

import pytest

WITHOUT_KERNELS = "import sys; sys.modules['detecteval.kernels._native'] = None; "
COMMAND = "import sys; from detecteval.cli import main; sys.exit(main())"
ADVICE = "the compiled kernels are missing"


def write_scene(folder, predictions):
    images = range(1000)
    boxes = [{"image_id": image, "category_id": 1, "bbox": [10, 10, 50, 50]} for image in images]
    truth = {
        "images": [{"id": image} for image in images],
        "categories": [{"id": 1, "name": "cup"}],
        "annotations": [box | {"id": place + 1} for place, box in enumerate(boxes)],
    }
    found = [boxes[row % 1000] | {"score": 1 - row / predictions} for row in range(predictions)]
    (folder / "truth.json").write_text(json.dumps(truth))
    (folder / "found.json").write_text(json.dumps(found))


def run(folder, code, kernels=""):
    arguments = [sys.executable, "-c", code, "evaluate", folder / "truth.json", folder / "found.json", "--json", "-"]
    environment = os.environ | {"DETECTEVAL_KERNELS": kernels}
    return subprocess.run(arguments, env=environment, capture_output=True, text=True, check=True)


def test_a_large_input_brings_the_advice_beside_the_same_json(tmp_path):
    write_scene(tmp_path, 100_000)
    advised = run(tmp_path, WITHOUT_KERNELS + COMMAND)
    chosen = run(tmp_path, WITHOUT_KERNELS + COMMAND, kernels="numpy")
    assert advised.stderr.count(ADVICE) == 1
    assert "C++17 compiler" in advised.stderr
    assert ADVICE not in chosen.stderr
    assert json.loads(advised.stdout) == json.loads(chosen.stdout)


def test_python_is_advised_once_however_many_runs(tmp_path):
    write_scene(tmp_path, 100_000)
    twice = "import detecteval; [detecteval.evaluate(*sys.argv[2:4]) for _ in range(2)]"
    assert run(tmp_path, WITHOUT_KERNELS + twice).stderr.count(ADVICE) == 1


def test_a_small_input_brings_none(tmp_path):
    write_scene(tmp_path, 2000)
    assert ADVICE not in run(tmp_path, WITHOUT_KERNELS + COMMAND).stderr


@pytest.mark.usefixtures("native")
def test_the_compiled_kernels_bring_none(tmp_path):
    write_scene(tmp_path, 100_000)
    assert ADVICE not in run(tmp_path, COMMAND).stderr
