"""Which classes are the weakest, and so lead a page or stay in a long table."""

from collections.abc import Mapping

from detecteval.data.spelling import names_flags

_LONGEST_TABLE = 25
_KEPT = 15
_PRIOR_CASES = 5
_ROUNDING_ERROR = 1e-9

Merits = Mapping[str, tuple[float | None, int]]  # by name: a number that is lower the worse, and the cases behind it


def weakest_first(merits: Merits) -> list[str]:
    """Weak classes with enough cases lead. Each merit is drawn towards the mean, the more the fewer its cases.

    A merit of 1 is perfect, and undefined ones come last.
    """
    known = {name: (merit, cases) for name, (merit, cases) in merits.items() if merit is not None}
    mean = _mean([merit for merit, _ in known.values()])
    well_founded = {name: merit for name, (merit, cases) in known.items() if cases >= _PRIOR_CASES}
    usual = _mean(list(well_founded.values())) + _ROUNDING_ERROR
    leading = {name for name, merit in well_founded.items() if merit <= usual and merit < 1 - _ROUNDING_ERROR}

    def rank(name: str) -> tuple[bool, float]:
        merit, cases = known[name]
        return name not in leading, (cases * merit + _PRIOR_CASES * mean) / (cases + _PRIOR_CASES)

    return [*sorted(known, key=rank), *(name for name in merits if name not in known)]


def _mean(values: list[float]) -> float:
    return sum(values) / max(1, len(values))


def shown_names(merits: Merits, *, details: bool) -> list[str]:
    if details or len(merits) <= _LONGEST_TABLE:
        return list(merits)
    return weakest_first(merits)[:_KEPT]


def cut_line(shown: int, classes: int, merit: str) -> list[str]:
    """To stand before the tables, if they are cut."""
    if shown == classes:
        return []
    more = "--details prints" if names_flags() else "`per_class` has"
    return [f"The {shown} weakest of {classes:,} classes follow, by {merit} and the cases behind it. {more} all."]
