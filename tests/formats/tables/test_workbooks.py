"""Each kind of workbook is read, without a word from the library."""

import zipfile

import openpyxl
import pytest

from detecteval.formats.tables.read import read_table

pytestmark = pytest.mark.filterwarnings("error::DeprecationWarning")

OPEN_DOCUMENT = "application/vnd.oasis.opendocument.spreadsheet"


def images_in(path):
    table = read_table(path, [["image"]])
    return [table.cell(row, table.need("image")) for row in range(table.row_count)]


def test_a_cell_that_is_merged_down_holds_for_each_row(tmp_path):
    book = openpyxl.Workbook()
    for row in [("image", "score"), ("a", 0.5), (None, 0.25)]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(tmp_path / "scores.xlsx")
    assert images_in(tmp_path / "scores.xlsx") == ["a", "a"]


def test_open_document_is_read_though_the_library_cannot_tell_its_merged_cells(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(f"<table:table-row>{cell.format(text)}</table:table-row>" for text in ("image", "a", "b"))
    sheet = f'<office:spreadsheet><table:table table:name="one">{rows}</table:table></office:spreadsheet>'
    with zipfile.ZipFile(tmp_path / "images.ods", "w") as archive:
        archive.writestr("mimetype", OPEN_DOCUMENT)
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f"<office:document-content>{sheet}</office:document-content>")
    assert images_in(tmp_path / "images.ods") == ["a", "b"]
