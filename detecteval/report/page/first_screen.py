"""What the template writes into the overview, which can be read without the script."""

from collections.abc import Mapping
from typing import NamedTuple

from detecteval.analysis.schema import Named
from detecteval.report.blocks import Table, bracketed, figure, percent, span
from detecteval.report.views.base import View
from detecteval.report.views.facts import Estimate
from detecteval.report.writers.markup import page_address

_MOST_PATHS = 12
_MOST_RANKED = 12
_MOST_PRINTED_COLUMNS = 10


class RankedRow(NamedTuple):
    """An estimate and its interval on a line. Places are percentages of the line."""

    name: str
    address: str | None
    text: str
    place: float
    low: float
    high: float


class Ranking(NamedTuple):
    title: str
    rows: list[RankedRow]


def card_texts(view: View) -> list[dict[str, str]]:
    texts = []
    for name, (value, interval), meaning in view.cards():
        interval_text = ""
        if interval:
            interval_text = f"{percent(view.settings['ci_level'])} interval {span(interval)}"
        texts.append({"name": name, "value": figure(value), "interval": interval_text, "meaning": meaning})
    return texts


def input_texts(view: View) -> dict[str, str]:
    """The files and folders that were evaluated, by what each served as."""
    texts = {
        name.replace("_", " ").capitalize(): _named(given) for name, given in view.document.get("inputs", {}).items()
    }
    return {role: text for role, text in texts.items() if text}


def _named(given: Named | Mapping[str, Named]) -> str:
    if isinstance(given, Mapping):
        given = [f"{model} = {_named(paths)}" for model, paths in given.items() if paths]
    if not isinstance(given, list):
        return given or ""
    unshown = len(given) - _MOST_PATHS
    return ", ".join(given[:_MOST_PATHS]) + (f" and {unshown:,} more" if unshown > 0 else "")


def ranking(view: View) -> Ranking | None:
    """A comparison's models, or else the weakest classes."""
    standings = view.standings()
    if standings:
        return Ranking(f"{standings.metric}, with its interval", _ranked_rows(standings.models, are_classes=False))
    aps = view.class_aps()
    defined = [name for name in view.weakest_first() if name in aps and aps[name].value is not None]
    if len(defined) < 2:
        return None
    cut = f": the {_MOST_RANKED} weakest of {len(defined):,}" if len(defined) > _MOST_RANKED else ""
    weakest = {name: aps[name] for name in defined[:_MOST_RANKED]}
    return Ranking(f"AP per class{cut}", _ranked_rows(weakest, are_classes=True))


def _ranked_rows(estimates: Mapping[str, Estimate], *, are_classes: bool) -> list[RankedRow]:
    numbers = {name: [value or 0, *(interval or [value or 0] * 2)] for name, (value, interval) in estimates.items()}
    end_of_line = max(1, *map(max, numbers.values()))
    rows = []
    for name, (value, interval) in estimates.items():
        address = page_address("class", {"name": name}) if are_classes else None
        text = f"{figure(value)} {bracketed(interval) if interval else ''}"
        rows.append(RankedRow(name, address, text, *(round(100 * number / end_of_line, 1) for number in numbers[name])))
    return rows


def parts_for_print(table: Table | None) -> list[Table]:
    """Of a table that is too wide for a sheet, each part with the first column. Otherwise none."""
    if table is None or len(table.header) <= 1 + _MOST_PRINTED_COLUMNS:
        return []
    parts = []
    for start in range(1, len(table.header), _MOST_PRINTED_COLUMNS):
        header, *rows = ([row[0], *row[start : start + _MOST_PRINTED_COLUMNS]] for row in (table.header, *table.rows))
        parts.append(Table("", header, rows))
    return parts
