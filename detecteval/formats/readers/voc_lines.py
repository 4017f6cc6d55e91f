"""Where the name ends in each line of a VOC or ImageNet list. A name may hold spaces, and fields may follow it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple


class Names(NamedTuple):
    known: list[str]
    unknown: list[str]  # they name no file
    cut_unevenly: list[str]  # the lines that lost their end, if not all lines lost as many words


class _Cut(NamedTuple):
    name: str
    rest: list[str]


def names_in_lines(lines: list[str], files: Iterable[str], is_known: Callable[[str], bool]) -> Names:
    """`is_known` says whether a name leads to one of `files`."""
    cuts = {line: _at_longest_name(line, is_known) for line in lines}
    fields = _usual_field_count(filter(None, cuts.values()))
    # Where fields follow, and no name has spaces, all but the first word must be fields.
    takes_any_rest = fields > 0 and not any(" " in file for file in files)
    taken = {line: cut for line, cut in cuts.items() if cut and (takes_any_rest or _rest_is_no_name(cut, fields))}
    is_even = len({len(cut.rest) for cut in taken.values()}) < 2
    return Names(
        known=[cut.name for cut in taken.values()],
        unknown=[line.rsplit(maxsplit=fields)[0] for line in cuts if line not in taken and not line.startswith("#")],
        cut_unevenly=[] if is_even else [line for line, cut in taken.items() if cut.rest],
    )


def _at_longest_name(line: str, is_known: Callable[[str], bool]) -> _Cut | None:
    for dropped in range(len(line.split())):
        name, *rest = line.rsplit(maxsplit=dropped)
        if is_known(name):
            return _Cut(name, rest)
    return None


def _usual_field_count(cuts: Iterable[_Cut]) -> int:
    """How many follow the name: ImageNet has an index, and VOC's list of one class a flag. Each name has one vote."""
    votes = Counter(count for _, count in {(cut.name, len(cut.rest)) for cut in cuts})
    return max(sorted(votes), key=votes.__getitem__, default=0)


def _rest_is_no_name(cut: _Cut, fields: int) -> bool:
    """A number before the list's usual fields tells one image from another, as in "shot 99"."""
    surplus = cut.rest[: max(0, len(cut.rest) - fields)]
    return not re.search(r"\d", "".join(surplus))
