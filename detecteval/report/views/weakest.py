"""Which classes a long table keeps."""

from collections.abc import Mapping

from detecteval.data.spelling import names_flags

_LONGEST_TABLE = 25
_KEPT = 15
_PRIOR_CASES = 5

Merits = Mapping[str, tuple[float | None, int]]  # by name: a number that is lower the worse, and the cases behind it


def weakest_first(merits: Merits) -> list[str]:
    """Each merit is drawn towards the mean, so that a class of one or two cases does not lead. Undefined come last."""
    known = {name: (merit, cases) for name, (merit, cases) in merits.items() if merit is not None}
    mean = sum(merit for merit, _ in known.values()) / max(1, len(known))

    def steadied(name: str) -> float:
        merit, cases = known[name]
        return (cases * merit + _PRIOR_CASES * mean) / (cases + _PRIOR_CASES)

    return [*sorted(known, key=steadied), *(name for name in merits if name not in known)]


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
