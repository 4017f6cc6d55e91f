"""A table or mapping that puts each of some members into one set, such as classes into merged ones."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from detecteval.data.keys import to_id, to_name
from detecteval.data.problems import CodedWarning, InputError
from detecteval.formats.tables.identifiers import identifiers
from detecteval.formats.tables.read import read_table
from detecteval.formats.tables.table import Table, header_key

Entry = tuple[str, str, str]  # a place for messages, a member, and its set


class Pairs(NamedTuple):
    origin: str
    set_of: dict[str, str]  # blank where a member is listed without one
    warnings: Sequence[CodedWarning] = ()


class PairTable(NamedTuple):
    """The titles that each column may have. The first of each is its name in messages."""

    members: Sequence[str]
    sets: Sequence[str]

    def read(self, given: Any, origin: str, is_member: Callable[[str], bool], encoding: str | None) -> Pairs:
        """`origin` names what has no path. `is_member` tells a first row from a header."""
        if isinstance(given, Mapping) and not self._has_columns(given):
            return Pairs(origin, self._one_for_each(_entries_of_mapping(given, origin)))
        table = read_table(given, [self.members, self.sets], origin=origin, encoding=encoding)
        return Pairs(table.origin, self._one_for_each(self._entries_of_table(table, is_member)), table.warnings)

    def _has_columns(self, given: Mapping[Any, Any]) -> bool:
        titles = {header_key(str(title)) for title, value in given.items() if _is_list(value)}
        return all(titles & set(map(header_key, names)) for names in self)

    def _entries_of_table(self, table: Table, is_member: Callable[[str], bool]) -> Iterator[Entry]:
        """Two columns need no known titles, and no header at all."""
        if len(table.header) == 2:
            first, second = (to_name(title) or "" for title in table.header)
            known = table.find(*self.members), table.find(*self.sets)
            if known[0] is None and is_member(first):
                yield f"{table.origin}, first row", first, second
                known = 0, 1
            columns = (1, 0) if known[0] == 1 or known[1] == 0 else (0, 1)
        else:
            columns = table.need(*self.members), table.need(*self.sets)
        members, sets = (identifiers(table.text(column)) for column in columns)
        for row, (member, own) in enumerate(zip(members.codes.tolist(), sets.codes.tolist(), strict=True)):
            yield table.place(row), members.values[member], sets.values[own]

    def _one_for_each(self, entries: Iterable[Entry]) -> dict[str, str]:
        set_of: dict[str, str] = {}
        for place, *cells in entries:
            member, own = (str(to_id(cell)) if cell else "" for cell in cells)  # a sheet writes 1 as 1.0
            if not member:
                raise InputError(f"{place}: the {self.members[0]} beside {own!r} is blank. Name it.")
            if set_of.setdefault(member, own) != own:
                raise InputError(f"{place}: {member!r} is put in both {set_of[member]!r} and {own!r}. Keep one.")
        return set_of


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def _entries_of_mapping(given: Mapping[Any, Any], origin: str) -> Iterator[Entry]:
    """From each member to its set, or from each set to a list of members."""
    for key, value in given.items():
        pairs = [(member, key) for member in value] if _is_list(value) else [(key, value)]
        for member, own in pairs:
            yield origin, to_name(member) or "", to_name(own) or ""
