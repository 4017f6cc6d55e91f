import pytest
from scenes import codes, random_scene, reference, summary_as_stats, tiny_scene

import detecteval

BOX = [10, 10, 40, 40]


def table(images, classes="a", **more):
    return {"image": images, "class": list(classes * len(images))[: len(images)], "bbox": [BOX] * len(images), **more}


def hits(truth, predictions, **options):
    return int(detecteval.evaluate(truth, predictions, threshold=0, **options).per_class.box_tp.sum())


@pytest.mark.parametrize("image_id", [7, 7.0, "7", "im7", "im7.jpg", "C:\\data\\im7.JPG"])
def test_ways_to_name_an_image(image_id):
    truth, predictions = tiny_scene([(7, "a", BOX)], [(7, "a", BOX, 0.9)], images=[7, 8])
    assert hits(truth, [predictions[0] | {"image_id": image_id}]) == 1


def test_leading_zeros_make_another_id():
    truth = {"image_id": ["007", "7"], "class": ["a", "b"], "bbox": [BOX] * 2}
    assert hits(truth, {"image_id": ["007", "7.0"], "class": ["a", "b"], "bbox": [BOX] * 2, "score": [0.9, 0.1]}) == 2


def test_huge_ids():
    assert hits(*tiny_scene([(10**40, "a", BOX)], [(10**40, "a", BOX, 0.9)], images=[10**40, 10**40 + 1])) == 1


def test_images_of_one_name_in_two_folders():
    truth = table(["cam1/x.jpg", "cam2/x.jpg"], "ab")
    assert hits(truth, table(["/data/cam2/x.jpg"], "b", score=[0.9])) == 1
    with pytest.raises(detecteval.InputError, match="could be any of"):
        hits(truth, table(["x.jpg"], score=[0.9]))
    result = detecteval.evaluate(table(["cam1/x.jpg"]), table(["cam1/x.jpg", "cam2/x.jpg"], score=[0.9, 0.1]))
    assert (result.to_dict()["data"]["images"], "images-assumed-empty" in codes(result)) == (2, True)


def test_patients_without_any_box_are_negatives():
    groups = {"a.png": "ill", "b.png": "well", "c.png": "also well"}
    record = detecteval.evaluate(table(["a.png"]), table(["a.png"], score=[0.9]), groups=groups).per_class.loc["a"]
    assert (record.tp, record.tn) == (1, 2)


def test_numbers_and_names_do_not_join_by_chance():
    with pytest.raises(detecteval.InputError, match="names=FILE"):
        hits(table(["x"]), [{"image_id": "x", "category_id": 0, "bbox": BOX, "score": 0.9}])
    assert hits(table(["x"]), [{"image_id": "x", "category_id": 1, "bbox": BOX, "score": 0.9}], names=["b", "a"]) == 1


def test_unnamed_indices_take_the_truths_order_with_a_warning():
    result = detecteval.evaluate(table(["x", "y"], "ba"), table(["x"], [1], score=[0.9]))
    assert (result.per_class.box_tp["b"], "class-order-assumed" in codes(result)) == (1, True)


def test_renaming():
    predictions = table(["x", "y"], ["auto", "van"], score=[0.9, 0.1])
    assert hits(table(["x", "y"]), predictions, rename={"auto": "a", "van": "a"}) == 2
    with pytest.raises(detecteval.InputError, match="no class 'z'"):
        hits(table(["x", "y"]), predictions, rename={"auto": "z"})


@pytest.mark.parametrize("seed", range(4))
def test_subsets_equal_pycocotools(seed):
    truth, predictions = random_scene(seed, images=14)
    images, classes = truth["images"][::2], truth["categories"][:2]
    expected = reference(truth, predictions, imgIds=[i["id"] for i in images], catIds=[c["id"] for c in classes])
    chosen = [image["id" if seed % 2 else "file_name"] for image in images]
    result = detecteval.evaluate(truth, predictions, only_images=chosen, only_classes=[c["name"] for c in classes])
    assert summary_as_stats(result.summary) == pytest.approx(expected.stats, abs=1e-12)


@pytest.mark.parametrize("option", ["only_images", "only_classes"])
def test_a_subset_of_something_unknown_is_refused(option):
    with pytest.raises(detecteval.InputError, match="typo"):
        detecteval.evaluate(*random_scene(0), **{option: ["typo"]})


def test_an_id_column_of_file_names_meets_a_document_with_ids_of_its_own():
    truth, predictions = tiny_scene([], [(1, "a", BOX, 0.9)])
    assert hits({"image_id": ["im1.jpg"], "class": ["a"], "bbox": [BOX]}, truth | {"annotations": predictions}) == 1


def test_a_table_without_a_class_column_has_one_class():
    truth = {"image": ["x"], "bbox": [BOX]}
    assert hits(truth, truth | {"score": [0.9]}) == 1
    with pytest.raises(detecteval.InputError, match="'class'"):
        hits(truth | {"finding": ["nodule"]}, [])
