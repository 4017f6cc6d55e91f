"""A table of boxes gives one result, with or without a header, and whether or not its columns are named."""

import csv
import io
import random

import pytest
from two_boxes import FOUND, SCORED, TRUTH, negatives, perfect
from writers import write

import detecteval
from detecteval import InputError

IMAGES = ["#1.jpg", "# 2.jpg", "##.jpg", 'a"b.jpg', '"c".jpg', "d,e.jpg", "f;g.jpg", "h i.jpg", "j|k.jpg", "l\tm.jpg"]
CLASSES = ["#1", "traffic light", 'the "big" one', "cat, wild", "a;b", "x", "label", "difficult", "고양이"]
NAMED = "image,class,x,y,w,h"


def random_rows(rng):
    """Objects that lie apart, in images and classes with awkward names."""
    images = rng.sample(IMAGES, 4)
    classes = rng.sample(CLASSES, 3)
    rows = []
    for number in range(rng.randint(4, 12)):
        box = {"x": 20 * number + 0.5, "y": rng.randint(0, 50), "w": rng.randint(5, 15), "h": 10.25}
        rows.append({"image": rng.choice(images), "class": rng.choice(classes)} | box)
    return rows


def as_text(rows, separator, quoting, *, decimal):
    out = io.StringIO()
    cells = [[str(cell).replace(".", decimal) if isinstance(cell, float) else cell for cell in row] for row in rows]
    csv.writer(out, delimiter=separator, quoting=quoting).writerows(cells)
    return out.getvalue()


def as_columns(rows):
    return {title: [row[title] for row in rows] for title in rows[0]}


@pytest.mark.parametrize("seed", range(40))
def test_naming_the_columns_never_changes_the_result(seed, tmp_path, either_kernel):
    rng = random.Random(seed)
    objects = random_rows(rng)
    predictions = [row | {"score": (number + 1) / 16} for number, row in enumerate(objects[1:])]
    expected = detecteval.evaluate(as_columns(objects), as_columns(predictions)).to_dict()["classes"]
    assert sum(record["objects"] for record in expected.values()) == len(objects)

    scored = seed % 2 == 1
    rows = predictions if scored else objects
    titles = list(rows[0])
    if rng.random() < 0.5:
        rng.shuffle(titles)
    separator = rng.choice(",;\t| ")
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    decimal = rng.choice(".,") if separator != "," else "."
    comment = rng.choice(["", "# made on Monday\n"])
    body = comment + as_text([[row[title] for title in titles] for row in rows], separator, quoting, decimal=decimal)
    title = rng.choice(["", "Boxes\n\n"])
    own_header = title + separator.join(titles) + "\n"
    foreign_header = title + separator.join(f"Spalte_{letter}" for letter in "abcdefg"[: len(titles)]) + "\n"

    for head, columns in (own_header, None), (own_header, titles), (foreign_header, titles), ("", titles):
        path = write(tmp_path / "boxes.csv", head + body)
        if scored:
            result = detecteval.evaluate(as_columns(objects), path, pred_columns=columns)
        else:
            result = detecteval.evaluate(path, as_columns(predictions), truth_columns=columns)
        assert result.to_dict()["classes"] == expected, head + body


@pytest.mark.parametrize(("header", "columns"), [(True, None), (True, NAMED), (False, NAMED)])
@pytest.mark.parametrize(
    ("separator", "body"),
    [
        (",", "# image, class, and then, the box, in, pixels\na.jpg,cat,10,20,30,40\n#\nb.jpg,dog,50,10,20,30\n"),
        (",", "# padded,,,,,\na.jpg,cat,10,20,30,40,\n,,,,,\nb.jpg,dog,50,10,20,30\n\x1a"),
        (",", "a.jpg,cat,10,20,30,40\nb.jpg,dog,50,10,20,30\nb.jpg,cat,0,0,5,5,difficult\n"),
        (" ", "# cat 1 1 5 5\na.jpg cat 10 20 30 40\n# b.jpg cat 1 1 5 5\nb.jpg dog 50 10 20 30\n"),
        (" ", "  a.jpg   cat\t10 20 30 40 \nb.jpg dog 50 10 20 30\nb.jpg cat 0 0 5 5 difficult \n"),
        (" ", "a.jpg cat 10,0 20,0 30,0 40,0\nb.jpg;dog;50;10;20;30\n"),
    ],
)
def test_the_liberties_of_text_files(separator, body, header, columns, tmp_path, either_kernel):
    head = NAMED.replace(",", separator) + "\n" if header else ""
    result = perfect(write(tmp_path / "t.txt", head + body), SCORED, truth_columns=columns, protocol="voc12")
    assert result.per_class.objects.to_dict() == {"cat": 1, "dog": 1}


def test_spaces_belong_to_a_class_but_not_to_an_image(tmp_path):
    truth = write(tmp_path / "t.txt", "#1.jpg traffic light 10 20 30 40\n")
    assert list(detecteval.check(truth, truth_columns=NAMED).to_dict()["classes"]) == ["traffic light"]
    write(truth, "a.jpg cat 1 1 5 5\nmy photo.jpg cat 10 20 30 40\n")
    with pytest.raises(InputError, match="line 2"):
        detecteval.check(truth, truth_columns=NAMED)


def test_a_broken_row_is_no_comment(tmp_path):
    truth = write(tmp_path / "t.csv", "a.jpg,cat,1,1,5,5\n#1.jpg,cat,1,1,5,oops\n")
    with pytest.raises(InputError, match="line 2"):
        detecteval.check(truth, truth_columns=NAMED)


@pytest.mark.parametrize("marker", ["#c.jpg,,,,,", "c.jpg,NA,NA,NA,NA,NA"])
def test_a_first_row_without_a_box_is_no_header(marker, tmp_path):
    truth = write(tmp_path / "t.csv", f"{marker}\na.jpg,cat,10,20,30,40\nb.jpg,dog,50,10,20,30\n")
    assert negatives(perfect(truth, SCORED, truth_columns=NAMED)) == 2


def test_class_numbers_of_a_table_are_ids_and_those_of_text_are_indices(tmp_path):
    rows = "a,{},10,20,30,40,.9\nb,{},50,10,20,30,.1\n"
    columns = NAMED + ",score"
    ids = [record["category_id"] for record in FOUND]
    for head, named in (columns + "\n", None), (columns + "\n", columns):
        perfect(TRUTH, write(tmp_path / "p.csv", head + rows.format(*ids)), pred_columns=named)
    perfect(TRUTH, write(tmp_path / "p.csv", rows.format(0, 1)), pred_columns=columns)
    perfect(TRUTH, write(tmp_path / "p.csv", rows.format(0, 1)), pred_columns=columns, pred_format="text")


def test_files_with_a_column_of_images_are_one_table(tmp_path):
    write(tmp_path / "first.txt", "#1.jpg cat 1 1 5 5\r\na.jpg cat 1 1 5 5")
    second = write(tmp_path / "second.txt", "b.jpg dog 1 1 5 5\n")
    assert detecteval.check(tmp_path, truth_columns=NAMED).summary["objects"] == 3
    write(second, "b.jpg dog 1 1 5 5\nb.jpg dog 1 1 5\n")
    with pytest.raises(InputError, match=r"second\.txt, line 2"):
        detecteval.check(tmp_path, truth_columns=NAMED)


def test_a_fraction_for_a_class_shows_a_wrong_order(tmp_path):
    predictions = write(tmp_path / "p.txt", "a 0.9 10 20 30 40 1\n")
    with pytest.raises(InputError, match=r"the class is 0\.9"):
        detecteval.evaluate(TRUTH, predictions, pred_columns=NAMED + ",score")
