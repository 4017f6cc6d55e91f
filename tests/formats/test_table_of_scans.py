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


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--split test", "'test', 'val' share 1 patient ('P2')"),
        ("--split val --groups scans.csv", "'test', 'val' share 1 group ('P2')"),
        ("--split val --groups wards.csv", "'test', 'val' share 1 group ('east')"),
        ("--only-images val.csv", "share 1 patient ('P2')"),
    ],
)
def test_a_patient_in_two_splits_is_named(cli, tmp_path, flags, words):
    write(tmp_path / "scans.csv", HEADER + VALIDATION + TEST.replace("P3", "P2"))
    write(tmp_path / "wards.csv", "seriesuid,group\n1.2.1,east\n1.2.2,west\n1.2.3,west\n1.2.5,east\n")
    (warning,) = cli(*STUDY, "--images", "scans.csv", *flags.split()).json["warnings"]
    assert warning["code"] == "splits-overlap"
    assert words in warning["message"]


def test_what_other_splits_share_does_not_bear_on_this_one(cli, tmp_path):
    write(tmp_path / "scans.csv", HEADER + VALIDATION + TEST + "P1,1.2.6,train\n")
    assert codes(cli(*STUDY, "--images", "scans.csv", "--split", "test").json) == []
    assert codes(cli(*STUDY, "--images", "scans.csv", "--split", "val").json) == ["splits-overlap"]


def test_a_classifier_s_patient_in_two_splits_is_named(cli, tmp_path):
    write(tmp_path / "rows.csv", "patient,split,label,score\n1,val,1,0.9\n1.0,test,1,0.8\n2,test,0,0.1\n")
    document = cli("classify", "rows.csv", "--split", "test", "--group", "patient", "--json", "-").json
    assert "splits-overlap" in codes(document)


def test_a_scan_without_a_split_is_named(cli, tmp_path):
    write(tmp_path / "scans.csv", HEADER + VALIDATION + TEST + "P5,1.2.6,\n")
    (warning,) = cli(*STUDY, "--images", "scans.csv", "--split", "test").json["warnings"]
    assert "1 row without a split left out; the first is scans.csv, line 7" in warning["message"]


@pytest.mark.parametrize(("title", "expected"), [("patient", []), ("weight", ["data-unused"])])
def test_a_column_of_over_100_values_leaves_the_others_to_slice_by(cli, tmp_path, title, expected):
    rows = "".join(f"1.2.{scan},{scan},{'east' if scan < 3 else 'west'}\n" for scan in range(101))
    write(tmp_path / "scans.csv", f"seriesuid,{title},site\n{rows}")
    document = cli(*STUDY, "--images", "scans.csv", "--slices", "scans.csv", "--bootstrap", "20").json
    assert (list(document["slices"]), list(document["slices"]["site"])) == (["site"], ["east", "west"])
    assert codes(document) == expected


def test_slices_are_refused_where_no_column_serves(cli, tmp_path):
    write(tmp_path / "scans.csv", "seriesuid,patient\n" + "".join(f"1.2.{scan},P{scan}\n" for scan in range(101)))
    assert "patient has 101 values" in cli(*STUDY, "--images", "scans.csv", "--slices", "scans.csv").err


@pytest.mark.parametrize(
    ("header", "flags"),
    [
        ("seriesuid,a,b,c,d", "--protocol luna16"),
        ("seriesuid,a,b,c,d", ""),
        ("seriesuid,x,y,z,diameter", "--protocol luna16 --strata texture"),
    ],
)
def test_a_refusal_lists_the_titles_as_the_file_has_them(cli, tmp_path, header, flags):
    write(tmp_path / "nodules.csv", f"{header}\n1.2.1,0,0,0,8\n")
    refusal = cli("evaluate", "nodules.csv", "marks.csv", *flags.split()).err
    assert "'seriesuid'" in refusal
    assert "image_id" not in refusal


@pytest.mark.parametrize("spelling", ["test.", "ｔｅｓｔ"])
def test_a_split_that_is_typed_otherwise_keeps_its_scan(cli, tmp_path, spelling):
    write(tmp_path / "scans.csv", HEADER + VALIDATION + TEST.replace("Test", spelling, 1))
    document = cli(*STUDY, "--images", "scans.csv", "--split", "test").json
    assert (patients(document), codes(document)) == ([0, 1, 1, 0], [])


def test_only_images_takes_a_table_with_a_suffix_in_capitals(cli, tmp_path):
    write(tmp_path / "some.CSV", HEADER + VALIDATION)
    assert patients(cli(*STUDY, "--images", "scans.csv", "--only-images", "some.CSV").json) == [1, 0, 0, 2]
