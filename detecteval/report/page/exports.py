"""The report's tables as files. Users' text stays text in CSV, in LaTeX and in file names."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from detecteval.analysis.curves import Curves, UnitCurves
from detecteval.analysis.document import Document
from detecteval.report.blocks import Block, Table, percent
from detecteval.report.page.content import binary_record, listed_records
from detecteval.report.records import class_rows, error_rows, model_rows, named_records, slice_rows
from detecteval.report.views.binary_tables import INTERVAL_NAMES, LABELS, basis, circumstances, with_interval
from detecteval.report.writers.markup import as_latex, as_markdown

Rows = Sequence[Mapping[str, Any]]
_MOST_THRESHOLD_TABLES = 12
_NUMBER = re.compile(r"[-+]?[\d.,]*(?: to [-+]?[\d.,]+)?")


def file_stem(number: int, name: str) -> str:
    """The number keeps names apart that differ only in what file systems cannot hold."""
    safe = re.sub(r"[\W_]+", "-", name).strip("-")[:40]
    return f"{number:02d}-{safe}".rstrip("-")


def as_csv(header: Iterable[str], rows: Iterable[Iterable[Any]]) -> bytes:
    """With a byte order mark, for Excel; and with a quote before text that a spreadsheet would run as a formula."""

    def cell(value: Any) -> Any:
        if isinstance(value, str):
            return (
                f"'{value}"
                if value.startswith(("=", "+", "-", "@", "\t", "\r")) and not _NUMBER.fullmatch(value)
                else value
            )
        return None if value != value else value

    out = csv.writer(text := io.StringIO())
    out.writerow(map(cell, header))
    out.writerows(map(cell, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _of_rows(rows: Rows) -> bytes:
    header = list(dict.fromkeys(key for row in rows for key in row))
    return as_csv(header, ([row.get(key) for key in header] for row in rows))


def _of_columns(columns: Mapping[str, Any]) -> bytes:
    return as_csv(columns, zip(*(column.tolist() for column in columns.values()), strict=True))


def paper_table(name: str, record: Document, settings: Document) -> Table:
    """Its title says enough for it to stand alone."""
    level, methods = settings["ci_level"], INTERVAL_NAMES[settings["interval"]]
    methods += ", log method" + {"delong": " and DeLong", "bootstrap": ", allowing for nesting"}.get(
        settings.get("auc_interval", ""), ""
    )
    context = (
        f"{circumstances(record, settings)}{', localized' * bool(settings.get('localized'))} (intervals: {methods})"
    )
    rows = [
        [LABELS[key], with_interval(record, key), basis(record, key)]
        for key in LABELS
        if record.get(key) is not None or record["undefined"].get(key) == "infinite"
    ]
    return Table(
        f"{name}: statistics{context}",
        ["Statistic", f"Estimate ({percent(level)} interval)", "Basis"],
        rows,
    )


def table_files(
    document: Document, curves: Curves, shown: Iterable[Block], sections: Sequence[str]
) -> dict[str, bytes]:
    """`shown` are the page's own tables, as printed; the others have every digit."""
    tables = [block for block in shown if isinstance(block, Table)]
    files = {
        f"page-{file_stem(number, t.title.lower())}.csv": as_csv(t.header, t.rows) for number, t in enumerate(tables, 1)
    }
    rows: dict[str, Rows] = {}
    if document["command"] == "compare":
        rows = {"models": model_rows(document, per_class=False), "classes": model_rows(document, per_class=True)}
    elif document["command"] != "demo":
        rows = {
            "classes": [{"class": name} | row for name, row in class_rows(document).items()],
            "slices": slice_rows(document),
        }
        rows["calibration"] = [
            {"class": name} | part
            for name, r in named_records(document).items()
            for part in (r.get("calibration") or {}).get("bins", [])
        ]
    if "errors" in document:
        rows["errors"] = [{"class": name} | row for name, row in error_rows(document).items()]
    if confusion := document.get("errors", document).get("confusion"):
        files["confusion.csv"] = as_csv(
            ["truth", *confusion["labels"]],
            ([name, *counts] for name, counts in zip(confusion["labels"], confusion["counts"], strict=True)),
        )
    files |= {f"{name}.csv": _of_rows(found) for name, found in rows.items() if found}
    files |= {f"{name}.csv": _of_columns(columns) for name, columns in curves.long_tables(document).items()}

    binaries = {name: binary for name, r in listed_records(document).items() if (binary := binary_record(document, r))}
    if papers := [paper_table(name, record, document["settings"]) for name, record in binaries.items()]:
        files["statistics.md"], files["statistics.tex"] = as_markdown(papers).encode(), as_latex(papers).encode()
        files["statistics.csv"] = as_csv(
            ["Class", *papers[0].header],
            ([name, *row] for name, t in zip(binaries, papers, strict=True) for row in t.rows),
        )
    if isinstance(curves, UnitCurves) and len(sections) <= _MOST_THRESHOLD_TABLES:
        files |= {
            f"thresholds-{file_stem(number, name)}.csv": _of_columns(curves.threshold_table(name))
            for number, name in enumerate(sections, 1)
        }
    return {f"tables/{name}": content for name, content in files.items()}
