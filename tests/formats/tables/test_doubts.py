"""What typing, spreadsheets and damage do to any table."""

import io
import random

import pandas as pd
import pytest
from two_boxes import CSV, FOUND, SCORED, TRUTH, perfect
from writers import write

import detecteval
from detecteval import InputError
from detecteval.formats.tables.read import read_table

WANTED = [["patient"], ["label"], ["score"]]


def table_of(tmp_path, text):
    return read_table(write(tmp_path / "t.csv", text), WANTED, numeric=[["score"]])


def codes(warnings):
    return [warning.code for warning in warnings]


@pytest.mark.parametrize(
    ("text", "lost"),
    [
        ('label,score,note\n1,.9,dim\n0,.8,"\n1,.3,ok\n0,.7,"\n', "2 rows"),
        ('label;note;score\n1;dim;,9\n0;";,8\n1;";,3\n', "1 row"),
        ('label,score,note\n1,.9,dim\n0,.8,"wide\n1,.3,about 5"\n', "1 row"),
    ],
)
def test_rows_between_stray_quotes(text, lost, tmp_path):
    (warning,) = table_of(tmp_path, text).warnings
    assert warning.code == "rows-quoted"
    assert "line 3" in warning.message
    assert lost in warning.message


@pytest.mark.parametrize("note", ["two\nlines", "dim,\nsmall, far, and blurred", "seen on\n3 May"])
def test_a_note_may_span_lines(note, tmp_path):
    assert not table_of(tmp_path, f'label,score,note\n1,.9,"{note}"\n0,.1,\n').warnings


def test_a_ditto_mark_is_no_name(tmp_path):
    assert codes(table_of(tmp_path, 'patient,label,score\nA,1,.9\n"""",0,.1\n').warnings) == ["rows-quoted"]


@pytest.mark.parametrize(
    ("patient", "is_rounded"),
    [("2.02400E+11", True), ("2,024E+11", True), ("1E+15", True), ("1e+05", False), ("2.02400000001e+11", False)],
)
def test_ids_that_lost_digits(patient, is_rounded, tmp_path):
    table = table_of(tmp_path, f"patient;label;score\n{patient};1;1.5E+11\n")
    assert codes(table.warnings) == ["ids-rounded"] * is_rounded


def test_ids_too_long_for_the_floats_that_hold_them():
    assert codes(read_table({"patient": [1.2345678901234567e18]}, WANTED).warnings) == ["ids-rounded"]


@pytest.mark.parametrize("totals", ["Total,,,,,", "Total,,60,30,50,70", "Sum,2,60,30,50,70\nMean,,30,15,25,35"])
@pytest.mark.filterwarnings("ignore::detecteval.InputWarning")
def test_a_last_row_of_totals_is_left_out(totals, tmp_path):
    result = perfect(write(tmp_path / "t.csv", CSV + totals), SCORED).to_dict()
    assert result["data"]["images"] == 2
    assert {warning["code"] for warning in result["warnings"]} == {"rows-skipped"}


def test_totals_in_memory():
    table = read_table({"patient": ["a", "b", "Total"], "label": [1, 1, 2]}, WANTED)
    assert table.text(0).values == ["a", "b"]


def test_a_class_may_be_called_total(tmp_path):
    assert table_of(tmp_path, "label,score\ndate,.9\nshop,.8\ntotal,.3\n").row_count == 3


@pytest.mark.parametrize("units", [",,px,px,px,px", "file,,-,-,[mm],[mm]"])
def test_a_row_of_units_is_named(units, tmp_path):
    with pytest.raises(InputError, match=r"line 2.*row of units"):
        detecteval.check(write(tmp_path / "t.csv", CSV.replace("\n", f"\n{units}\n", 1)))


def test_slices_spelt_alike(tmp_path):
    slices = write(tmp_path / "s.csv", "image,site,floor\na.jpg,north,1\nb.jpg,North,1.0\n")
    with pytest.warns(detecteval.InputWarning, match="slice-names-alike.*North / north"):
        result = detecteval.evaluate(TRUTH, FOUND, slices=slices)
    assert list(result.to_dict()["slices"]["floor"]) == ["1"]


@pytest.mark.parametrize(("suffix", "library"), [("xlsx", "openpyxl"), ("parquet", "pyarrow")])
def test_a_damaged_file_is_refused_or_read(suffix, library, tmp_path):
    pytest.importorskip(library)
    frame = pd.DataFrame({"label": ["cat", "dog"] * 10, "score": range(20)})
    out = io.BytesIO()
    (frame.to_excel if suffix == "xlsx" else frame.to_parquet)(out, index=False)
    rng = random.Random(0)
    path = tmp_path / f"t.{suffix}"
    refusals = []
    for _ in range(150):
        data = bytearray(out.getvalue())
        data[rng.randrange(len(data))] ^= rng.randrange(1, 256)
        path.write_bytes(data)
        try:
            table = read_table(path, WANTED)
        except InputError as error:
            refusals.append(str(error))
        else:  # Parquet has no checksums, as a rule
            assert suffix == "parquet" or table.numbers(1).tolist() == list(range(20))
    assert refusals
    assert all(path.name in refusal for refusal in refusals)
