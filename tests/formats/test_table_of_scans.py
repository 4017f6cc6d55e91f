"""A study's one table of scans serves `images`, `split`, `groups` and `only_images`."""

import pytest
from writers import write

import detecteval

HEADER = "patient_id,seriesuid,split\n"
VALIDATION = "P1,1.2.1,val\nP1,1.2.2,val\nP2,1.2.3,val\n"
TEST = "P3,1.2.4,Test\nP4,1.2.5,Test\n"
STUDY = ("evaluate", "nodules.csv", "marks.csv", "--protocol", "luna16", "--json", "-")


@pytest.fixture(autouse=True)
def files(tmp_path):
    write(tmp_path / "scans.csv", HEADER + VALIDATION + TEST)
    write(tmp_path / "val.csv", HEADER + VALIDATION)
    write(tmp_path / "nodules.csv", "seriesuid,coordX,coordY,coordZ,diameter_mm\n1.2.1,0,0,0,8\n1.2.4,0,0,0,8\n")
    marks = "1.2.1,1,0,0,0.9\n1.2.3,50,0,0,0.1\n1.2.4,40,0,0,0.05\n1.2.5,9,9,9,0.8\n"
    write(tmp_path / "marks.csv", "seriesuid,coordX,coordY,coordZ,probability\n" + marks)


def patients(document):
    (record,) = document["classes"].values()
    return [record["one_vs_rest"][cell] for cell in ("tp", "fp", "fn", "tn")]


def codes(document):
    return [warning["code"] for warning in document["warnings"]]


@pytest.mark.parametrize(("split", "images", "cells"), [("validation", 3, [1, 0, 0, 1]), ("test", 2, [0, 1, 1, 0])])
def test_the_split_and_the_patients_come_from_the_table(cli, split, images, cells):
    document = cli(*STUDY, "--images", "scans.csv", "--groups", "scans.csv", "--split", split).json
    assert (document["data"]["images"], patients(document), codes(document)) == (images, cells, [])
    assert document["settings"]["split"] == split


def test_the_other_splits_scans_do_not_count_as_healthy_where_the_truth_has_splits_too(cli, tmp_path):
    write(tmp_path / "nodules.csv", "seriesuid,x,y,z,diameter,split\n1.2.1,0,0,0,8,val\n1.2.4,0,0,0,8,test\n")
    document = cli(*STUDY, "--images", "scans.csv", "--split", "val").json
    assert (patients(document), codes(document)) == ([1, 0, 0, 2], [])


def test_pooled_splits_are_named(cli):
    assert codes(cli(*STUDY, "--images", "scans.csv").json) == ["splits-pooled"]


@pytest.mark.parametrize("content", [HEADER + VALIDATION, "seriesuid\n1.2.1\n1.2.2\n1.2.3\n", "1.2.1\n1.2.2\n1.2.3\n"])
def test_only_images_takes_a_table(cli, tmp_path, content):
    write(tmp_path / "some.csv", content)
    document = cli(*STUDY, "--images", "scans.csv", "--only-images", "some.csv").json
    assert (patients(document), codes(document)) == ([1, 0, 0, 2], [])


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--images scans.csv --split train", "scans.csv: has no split 'train'; it has 'val', 'test'"),
        ("--groups scans.csv --split val", "a column 'split' as --images"),
        ("--images val.csv", "give --only-images"),
    ],
)
def test_a_refusal_leads_to_the_right_flag(cli, flags, words):
    assert words in cli(*STUDY, *flags.split()).err


def test_a_patient_does_not_stand_for_both_image_and_group(tmp_path):
    write(tmp_path / "wards.csv", "patient_id,ward\nP1,east\n")
    with pytest.raises(detecteval.InputError, match=r"no column is called 'image'.*'patient_id', 'ward'"):
        detecteval.check(tmp_path / "nodules.csv", protocol="luna16", groups=tmp_path / "wards.csv")


def test_an_attribute_is_no_class_once_all_classes_are_one(cli, tmp_path):
    write(tmp_path / "nodules.csv", "seriesuid,x,y,z,diameter,texture\n1.2.1,0,0,0,8,solid\n1.2.4,0,0,0,8,hazy\n")
    assert "give --merge-classes all" in cli(*STUDY).err
    strata = cli(*STUDY, "--merge-classes", "all", "--strata", "texture").json["strata"]["texture"]
    assert {name: record["found"] for name, record in strata.items()} == {"solid": 1, "hazy": 0}
