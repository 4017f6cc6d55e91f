"""What is known of a kind of shape lives in its Geometry, and nowhere else."""

import ast
import json
import subprocess
import sys

import numpy as np
import pytest
from conftest import ROOT

from detecteval.data.columns import Images, Predictions, Truth
from detecteval.geometry.registry import GEOMETRY_NAMES, geometry_named

PACKAGE = ROOT / "detecteval"
MAY_KNOW_SHAPES = ("geometry", "compat")
BOX_NAME = "bbox"  # also COCO's key for a box and the default of an option, so it may be written, but not compared
OTHER_NAMES = set(GEOMETRY_NAMES) - {BOX_NAME}
SPELT_ALIKE = (
    '_TURNED_TASK = "obb"',  # Ultralytics' name for a kind of model
    '_DOT = "point"',  # LabelMe's name for a kind of drawing, which is compared with a file's
)


def parsed(path):
    return ast.parse(path.read_text("utf-8"))


def classes_of_shapes():
    """Every class of the geometry package but its exceptions, and the columns of masks."""
    names = set()
    for path in [*PACKAGE.glob("geometry/*.py"), PACKAGE / "data/masks.py"]:
        names |= {node.name for node in ast.walk(parsed(path)) if isinstance(node, ast.ClassDef)}
    return names - {"MaskFault"}


def words_in(node):
    names = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
    attributes = {part.attr for part in ast.walk(node) if isinstance(part, ast.Attribute)}
    return names | attributes


def holds_box_name(node):
    members = node.elts if isinstance(node, ast.Tuple | ast.List | ast.Set) else [node]
    return any(isinstance(member, ast.Constant) and member.value == BOX_NAME for member in members)


def asks_which_shape(node, classes):
    match node:
        case ast.Constant(value=value):
            return value in OTHER_NAMES
        case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[collection]):
            return holds_box_name(collection)
        case ast.Compare(left=left, comparators=others):
            return any(map(holds_box_name, [left, *others]))
        case ast.MatchValue(value=value):
            return holds_box_name(value)
        case ast.Call(func=ast.Name(id="isinstance"), args=[value, kinds]):
            is_column_of_shapes = isinstance(value, ast.Attribute) and value.attr == "shapes"
            return is_column_of_shapes or bool(words_in(kinds) & classes)
    return False


def lines_that_ask(tree, classes):
    """A message may name a shape as its advice."""
    calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call) and ast.unparse(node.func) == "spell")
    advised = {argument for call in calls for argument in call.args}
    return sorted({node.lineno for node in ast.walk(tree) if node not in advised and asks_which_shape(node, classes)})


def test_nothing_else_asks_which_shape_it_holds():
    classes = classes_of_shapes()
    modules = [path for path in PACKAGE.rglob("*.py") if path.relative_to(PACKAGE).parts[0] not in MAY_KNOW_SHAPES]
    assert PACKAGE / "detection/matching.py" in modules
    places = []
    for path in modules:
        text = path.read_text("utf-8").splitlines()
        lines = [line for line in lines_that_ask(parsed(path), classes) if text[line - 1] not in SPELT_ALIKE]
        places += [f"{path.relative_to(ROOT)}:{line}" for line in lines]
    assert places == []


@pytest.mark.parametrize(
    "code",
    [
        'protocol.geometry == "segm"',
        '"bbox" != geometry',
        'geometry in ("bbox", other)',
        '{"keypoints": "OKS"}.get(geometry)',
        'match geometry:\n    case "bbox": pass',
        "isinstance(value, Masks | None)",
        "isinstance(geometry, keypoints.KeypointGeometry)",
        "isinstance(truth.shapes, np.ndarray)",
    ],
)
def test_the_scan_sees_each_way_of_asking(code):
    assert lines_that_ask(ast.parse(code), classes_of_shapes())


def test_the_registry_loads_no_numpy_and_only_the_shape_that_is_used():
    code = """
import json, sys
from detecteval.geometry import registry
before = list(sys.modules)
registry.geometry_named("keypoints")
print(json.dumps([before, list(sys.modules)]))
"""
    before, after = json.loads(subprocess.check_output([sys.executable, "-c", code]))
    assert "numpy" not in before
    assert "detecteval.geometry.keypoints" in set(after) - set(before)
    assert "detecteval.geometry.masks" not in after


def one_row(name, value, *, scored=False):
    """A side with one shape, on an image of 5 by 4 pixels."""
    sizes = np.array([[5.0, 4.0]])
    if name == BOX_NAME:
        shapes = None
        box = np.array([value], float)
    else:
        gathered, box, faults = geometry_named(name).gather([value], 1, scored=scored)
        assert not faults
        shapes = gathered.finished(sizes, str, fractions=False)
    first = np.zeros(1, np.int32)
    columns = {"image": first, "label": first, "box": box, "shapes": shapes}
    if scored:
        return Predictions(**columns, score=np.ones(1))
    images = Images(ids=(1,), names=(None,), sizes=sizes)
    nobody = np.zeros(1, bool)
    return Truth(**columns, images=images, classes=("a",), area=np.ones(1), crowd=nobody, difficult=nobody)


def lines_of(name, value, **options):
    outline = geometry_named(name).outline(one_row(name, value, **options), 0)
    return sorted(sorted(map(tuple, line)) for line in outline.tolist())


def test_the_outline_of_a_box_is_its_four_sides():
    assert lines_of("bbox", [1, 2, 3, 1]) == [[(1, 2), (1, 3)], [(1, 2), (4, 2)], [(1, 3), (4, 3)], [(4, 2), (4, 3)]]


def test_the_outline_of_a_mask_follows_its_pixels_along_the_edge_of_the_image():
    pixels = np.zeros((4, 5), bool)
    pixels[0, 3:] = True
    upright = [[(3, 0), (3, 1)], [(5, 0), (5, 1)]]
    level = [[(3, y), (5, y)] for y in (0, 1)]
    assert lines_of("segm", pixels) == sorted(upright + level)


def test_the_outline_of_keypoints_leaves_out_what_the_truth_does_not_label():
    keypoints = [1, 2, 2, 3, 1, 0]
    assert lines_of("keypoints", keypoints) == [[(1, 2), (1, 2)]]
    assert lines_of("keypoints", keypoints, scored=True) == [[(1, 2), (1, 2)], [(3, 1), (3, 1)]]
