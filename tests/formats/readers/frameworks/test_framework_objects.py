"""The frameworks' own objects, filled with constructed boxes. pycocotools gives the expected numbers."""

import numpy as np
import pytest
from PIL import Image
from scenes import codes

from detecteval import Evaluator, InputError, compare, evaluate
from tests.api.test_per_image import aps, reference_ap
from tests.batches import as_batches
from tests.scenes import random_scene

pytestmark = pytest.mark.filterwarnings("ignore::detecteval.InputWarning")


def in_one_batch(targets, predictions, **options):
    evaluator = Evaluator(**options)
    evaluator.update(predictions, targets)
    return evaluator.compute()


both_ways = pytest.mark.parametrize("run", [evaluate, in_one_batch])


class Scene:
    def __init__(self):
        self.truth, self.records = random_scene(3)
        self.truth["images"].sort(key=lambda image: image["id"])
        self.predictions, self.targets = map(list, zip(*as_batches(self.truth, self.records), strict=True))
        for item in (*self.predictions, *self.targets):
            item.update(boxes=item["boxes"].reshape(-1, 4), labels=item["labels"].astype(int))
        self.names = {category["id"]: category["name"] for category in self.truth["categories"]}
        self.ap = pytest.approx(reference_ap(self.truth, self.records), abs=1e-12)


@pytest.fixture(scope="module")
def scene():
    return Scene()


def square(left, top, side, size=(100, 100)):
    mask = np.zeros(size, bool)
    mask[top : top + side, left : left + side] = True
    return mask


@both_ways
@pytest.mark.parametrize("given", ["numbers", "names", "both"])
def test_supervision(scene, run, given):
    sv = pytest.importorskip("supervision")

    def detections(item, shift):
        if not item["labels"].size:
            return sv.Detections.empty()
        data = {key: item[key] for key in ("iscrowd", "area") if key in item}
        if given != "numbers":
            data["class_name"] = np.array([scene.names[label] for label in item["labels"]])
        numbers = {"numbers": item["labels"], "names": None, "both": item["labels"] + shift}[given]
        return sv.Detections(item["boxes"], confidence=item.get("scores"), class_id=numbers, data=data)

    predictions = [detections(item, 1) for item in scene.predictions]  # names outrank numbers
    assert run([detections(item, 0) for item in scene.targets], predictions).summary["AP"] == scene.ap
    assert evaluate(scene.truth, iter(predictions)).summary["AP"] == scene.ap


@both_ways
def test_supervisions_masks_and_corners(run):
    sv = pytest.importorskip("supervision")

    def detections(left, turned):
        return sv.Detections(
            np.array([[0.0, 0, 40, 40]]),
            mask=square(left, 0, 20)[None],
            confidence=np.array([0.9]),
            class_id=np.array([0]),
            data={"xyxyxyxy": np.array([turned], float)},
        )

    true = [detections(0, [[0, 0], [40, 0], [40, 40], [0, 40]]), sv.Detections.empty()]
    found = [detections(4, [[0, 0], [40, 0], [40, 40], [0, 10]]), sv.Detections.empty()]
    assert aps(run(true, found, iou_type="segm")) == {"0": 0.4}  # an IoU of 2/3 passes four thresholds
    assert aps(run(true, found, iou_type="obb")) == {"0": 0.3}  # and one of 5/8 three
    assert "turned-boxes" in codes(run(true, found))
    with pytest.raises(InputError, match=r"\[0\] has its own format, xyxy, which box_format='xywh' contradicts"):
        run(true, found, box_format="xywh")
    with pytest.raises(InputError, match=r"\[0\]: these Detections have no classes"):
        run([sv.Detections(np.array([[0.0, 0, 9, 9]]))], found[:1])


def test_a_number_that_one_batch_names_meets_the_bare_numbers_of_another():
    sv = pytest.importorskip("supervision")
    box = np.array([[0.0, 0, 9, 9]])
    found = sv.Detections(box, confidence=np.array([0.9]), class_id=np.array([3]), data={"class_name": ["can"]})
    evaluator = Evaluator(protocol="voc12")
    evaluator.update(found, [{"boxes": [], "labels": []}])
    evaluator.update([found], [{"boxes": box, "labels": [3]}])
    assert aps(evaluator.compute()) == {"can": 0.5}


def test_supervisions_dataset():
    sv = pytest.importorskip("supervision")
    box = np.array([[0.0, 0, 9, 9]])
    annotations = {"b.png": sv.Detections(box, class_id=np.array([1])), "a.png": sv.Detections.empty()}
    dataset = sv.DetectionDataset(["glass", "can"], list(annotations), annotations)
    assert aps(evaluate(dataset, [[{"score": 1, "label": "can", "box": corners(box[0])}], []]))["can"] == 1


def corners(box):
    return dict(zip(("xmin", "ymin", "xmax", "ymax"), box, strict=True))


@both_ways
def test_output_in_the_form_of_a_pipeline(scene, run):
    predictions = [
        [
            {"score": score, "label": scene.names[label], "box": corners(box)}
            for box, label, score in zip(item["boxes"], item["labels"], item["scores"], strict=True)
        ]
        for item in scene.predictions
    ]
    assert run(scene.targets, predictions, names=scene.names).summary["AP"] == scene.ap
    assert run(scene.targets, [[] for _ in predictions]).summary["AP"] == 0
    models = compare(scene.truth, {"a": iter(predictions), "b": scene.records}, bootstrap=100).to_dict()["models"]
    assert models["b"]["versus_baseline"]["difference"] == 0


def test_a_real_pipeline_finds_its_own_boxes():
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    torch.manual_seed(0)
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    config = transformers.YolosConfig(**sizes, image_size=[32, 32], num_detection_tokens=2, id2label={0: "a", 1: "b"})
    processor = transformers.YolosImageProcessorPil(size={"height": 32, "width": 32})
    model = transformers.YolosForObjectDetection(config)
    detect = transformers.pipeline("object-detection", model=model, image_processor=processor, device="cpu")
    output = detect([Image.new("RGB", (200, 100)), Image.new("RGB", (90, 120))], threshold=0)
    targets = [
        {"boxes": [list(box["box"].values()) for box in image], "labels": [box["label"] for box in image]}
        for image in output
    ]
    assert evaluate(targets, output).summary["AP"] == pytest.approx(1)
    assert in_one_batch(output, output).summary["AP"] == pytest.approx(1)


def processed(**settings):
    """A wide and a tall image, with small objects that the resizing makes medium; and predictions that fit them."""
    pytest.importorskip("torch")
    processor = pytest.importorskip("transformers").DetrImageProcessorPil(**settings)
    sizes = [(200, 100), (100, 200)]
    boxes = [[[x, y, 30, 30] for x in (0, 35, 70) for y in (0, 35, 70)] for _ in sizes]
    boxes[0].append([165, 60, 30, 30])
    annotations = [
        {"image_id": 7 + at, "annotations": [{"bbox": box, "category_id": 1, "area": 900} for box in own]}
        for at, own in enumerate(boxes)
    ]
    images = [Image.new("RGB", size) for size in sizes]
    found = [
        {"boxes": [[x, y, x + w, y + h] for x, y, w, h in own], "labels": [1] * len(own), "scores": [0.9] * len(own)}
        for own in boxes
    ]
    return processor(images=images, annotations=annotations, return_tensors="pt"), found


@both_ways
def test_hugging_faces_labels_return_to_the_original_pixels(run):
    padded, found = processed(size={"shortest_edge": 200, "longest_edge": 400})
    stretched, _ = processed(size={"height": 300, "width": 300})
    for targets in (padded, stretched["labels"]):
        result = run(targets, found)
        assert (result.summary["APs"], result.summary["APm"]) == (pytest.approx(1), None)
        assert "labels-padded" not in codes(result)
    assert "labels-padded" in codes(run(padded["labels"], found))
    with pytest.raises(InputError, match="its own format, cxcywhn"):
        run(padded, found, truth_box_format="xyxy")
    with pytest.raises(InputError, match="do_convert_annotations"):
        run(processed(do_convert_annotations=False, size={"height": 64, "width": 64})[0]["labels"], found)


@both_ways
def test_rows_that_fill_up_hugging_faces_labels_are_passed_over(run):
    labels = {"class_labels": [2, -100], "boxes": [[0.5, 0.5, 0.5, 0.5], [-100] * 4], "orig_size": [100, 200]}
    assert aps(run([labels], [{"boxes": [[50, 25, 150, 75]], "labels": [2], "scores": [1]}])) == {"2": 1}


@both_ways
@pytest.mark.parametrize("own_format", ["XYXY", "XYWH", "CXCYWH"])
def test_torchvisions_upright_boxes(scene, run, own_format):
    torchvision = pytest.importorskip("torchvision")
    convert = pytest.importorskip("torchvision.transforms.v2").ConvertBoundingBoxFormat(own_format)

    def wrapped(item, size=(256, 256)):
        return item | {
            "boxes": convert(torchvision.tv_tensors.BoundingBoxes(item["boxes"], format="XYXY", canvas_size=size))
        }

    targets, predictions = (list(map(wrapped, side)) for side in (scene.targets, scene.predictions))
    assert run(targets, scene.predictions).summary["AP"] == scene.ap
    assert run(scene.targets, predictions).summary["AP"] == scene.ap
    assert "image-sizes-disagree" in codes(run(targets, [wrapped(item, (99, 99)) for item in scene.predictions]))
    with pytest.raises(InputError, match="contradicts"):
        run(targets, predictions, truth_box_format="yxyx")


@both_ways
@pytest.mark.parametrize("own_format", ["XYWHR", "CXCYWHR", "XYXYXYXY"])
def test_torchvisions_turned_boxes_lie_where_it_puts_their_corners(run, own_format):
    torchvision = pytest.importorskip("torchvision")
    converting = pytest.importorskip("torchvision.transforms.v2").ConvertBoundingBoxFormat
    boxes = torchvision.tv_tensors.BoundingBoxes([[50.0, 40, 60, 10, 25]], format="CXCYWHR", canvas_size=(99, 99))
    true = {"obb": converting("XYXYXYXY")(boxes).tolist(), "labels": [0]}
    found = {"boxes": converting(own_format)(boxes), "labels": [0], "scores": [1]}
    assert aps(run([true], [found], iou_type="obb")) == {"0": 1}


@pytest.fixture
def results(monkeypatch, tmp_path):
    monkeypatch.setenv("YOLO_OFFLINE", "true")
    monkeypatch.setenv("YOLO_CONFIG_DIR", str(tmp_path))
    made = pytest.importorskip("ultralytics.engine.results").Results
    torch = pytest.importorskip("torch")

    def of(path="image0.jpg", names=("can",), size=(100, 100), **arrays):
        tensors = {key: torch.as_tensor(np.array(value, float)) for key, value in arrays.items()}
        return made(
            np.zeros((*size, 3), np.uint8),
            path,
            names if isinstance(names, dict) else dict(enumerate(names)),
            **tensors,
        )

    return of


@both_ways
def test_ultralytics_results(scene, results, run):
    def stream(order):
        for item, image in list(zip(scene.predictions, scene.truth["images"], strict=True))[::order]:
            rows = np.column_stack([item["boxes"], item["scores"], item["labels"]])
            yield results(f"/data/{image['file_name']}", scene.names, (256, 256), boxes=rows)

    result = run(scene.targets, stream(1))
    assert result.summary["AP"] == scene.ap
    assert set(aps(result)) <= set(scene.names.values())
    assert evaluate(scene.truth, stream(-1)).summary["AP"] == scene.ap


@both_ways
def test_ultralytics_shapes(results, run):
    row = [[20, 10, 60, 50, 0.9, 0]]
    boxed = results(
        size=(100, 200), boxes=row, masks=[square(10, 12, 20, (64, 100))]
    )  # halved, under 7 rows of padding
    true = {"masks": [square(20, 10, 40, (100, 200))], "labels": ["can"]}
    assert aps(run([true], [boxed], iou_type="segm")) == {"can": 1}
    turned = results(obb=[[50, 40, 60, 10, 0.4, 0.9, 0]])
    assert aps(run([{"obb": turned.obb.xyxyxyxy, "labels": [0]}], turned, iou_type="obb")) == {"can": 1}
    posed = results(boxes=row, keypoints=[[[20 + point, 10 + 2 * point] for point in range(17)]])
    empty = results(boxes=np.empty((0, 6)))
    assert aps(run([posed, empty], [posed, empty], iou_type="keypoints")) == {"can": 1}
    with pytest.raises(InputError, match="hold no boxes"):
        run([true], [results(probs=[1.0])])
