"""The report's tables as files. Users' text stays text in CSV, in LaTeX and in file names."""

import re
from collections.abc import Iterable, Sequence

from detecteval.analysis.curves import Curves
from detecteval.analysis.schema import BinaryRecord, Settings
from detecteval.report.blocks import Block, Table, percent
from detecteval.report.page.confidence import confidence_columns
from detecteval.report.page.data import PageData
from detecteval.report.records import FlatRow
from detecteval.report.views.base import View
from detecteval.report.views.binary_tables import (
    INFINITE,
    INTERVAL_NAMES,
    LABELS,
    basis,
    circumstances,
    with_interval,
)
from detecteval.report.writers.csv_text import columns_as_csv, rows_as_csv
from detecteval.report.writers.markup import as_latex, as_markdown

Files = dict[str, bytes]
_MOST_THRESHOLD_TABLES = 12
_LONGEST_STEM = 40
_AUC_METHODS = {
    "score": " and score with DeLong's variance",
    "delong": " and DeLong",
    "bootstrap": ", allowing for nesting",
}


def table_files(view: View, curves: Curves, data: PageData, shown: Iterable[Block], sections: Sequence[str]) -> Files:
    """`shown` are the page's own tables, as printed; the others have every digit."""
    files = _page_tables(shown) | _confusion_file(view)
    for stem, rows in view.exported_rows().items():
        if rows:
            files[f"{stem}.csv"] = _records_csv(rows)
    dials = {name: data.dials[name] for name in sections if name in data.dials}
    long_tables = {"confidence": confidence_columns(data.pooled, dials), **curves.long_tables(dict(view.document))}
    for stem, columns in long_tables.items():
        if columns:
            files[f"{stem}.csv"] = columns_as_csv(columns)
    files |= _statistics_files(view)
    if view.has_scored_units and len(sections) <= _MOST_THRESHOLD_TABLES:
        for number, name in enumerate(sections, 1):
            files[f"thresholds-{file_stem(number, name)}.csv"] = columns_as_csv(curves.threshold_table(name))
    return {f"tables/{name}": content for name, content in files.items()}


def file_stem(number: int, name: str) -> str:
    """The number keeps names apart that differ only in what file systems cannot hold."""
    safe = re.sub(r"[\W_]+", "-", name).strip("-")
    return f"{number:02d}-{safe[:_LONGEST_STEM]}".rstrip("-")


def _page_tables(shown: Iterable[Block]) -> Files:
    tables = [block for block in shown if isinstance(block, Table)]
    files = {}
    for number, table in enumerate(tables, 1):
        stem = file_stem(number, table.title.lower())
        files[f"page-{stem}.csv"] = rows_as_csv(table.header, table.rows)
    return files


def _confusion_file(view: View) -> Files:
    matrix = view.class_matrix()
    if matrix is None:
        return {}
    rows = ([name, *counts] for name, counts in zip(matrix.labels, matrix.counts, strict=True))
    return {"confusion.csv": rows_as_csv(["truth", *matrix.labels], rows)}


def _statistics_files(view: View) -> Files:
    """Each class's statistics, ready for a paper."""
    records = view.binary_records()
    names = [name for name in view.listed_names() if name in records]
    if not names:
        return {}
    tables = [_paper_table(name, records[name], view.settings) for name in names]
    rows = []
    for name, table in zip(names, tables, strict=True):
        rows += [[name, *row] for row in table.rows]
    return {
        "statistics.md": as_markdown(tables).encode(),
        "statistics.tex": as_latex(tables).encode(),
        "statistics.csv": rows_as_csv(["Class", *tables[0].header], rows),
    }


def _paper_table(name: str, record: BinaryRecord, settings: Settings) -> Table:
    """Its title says enough for it to stand alone."""
    title = f"{name}: statistics{circumstances(record, settings)}"
    if settings.get("localized"):
        title += ", localized"
    auc_method = _AUC_METHODS.get(settings.get("auc_interval", ""), "")
    title += f" (intervals: {INTERVAL_NAMES[settings['interval']]}, log method{auc_method})"

    rows = []
    for key, label in LABELS.items():
        if record.get(key) is not None or record["undefined"].get(key) == INFINITE:
            rows.append([label, with_interval(record, key), basis(record, key)])
    header = ["Statistic", f"Estimate ({percent(settings['ci_level'])} interval)", "Basis"]
    return Table(title, header, rows)


def _records_csv(rows: Sequence[FlatRow]) -> bytes:
    header = list(dict.fromkeys(key for row in rows for key in row))
    return rows_as_csv(header, (map(row.get, header) for row in rows))
