"""Open Images' hierarchy of classes."""

import graphlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from detecteval.data.keys import to_name
from detecteval.data.problems import InputError, quoted
from detecteval.formats.files.decoding import read_text
from detecteval.formats.files.json_text import parse_json
from detecteval.options.inputs import HierarchyInput

_NAME = "LabelName"
_CHILDREN = "Subcategory"
_PARTS = "Part"
_FORM = f'Give {{"{_NAME}": ..., "{_CHILDREN}": [...]}}, as in Open Images\' own file.'


class ClassTree(NamedTuple):
    origin: str
    ancestors: dict[str, tuple[str, ...]]  # of every class that the file names; the root is none

    def descendants(self) -> dict[str, list[str]]:
        below: dict[str, list[str]] = {name: [] for name in self.ancestors}
        for name, ancestors in self.ancestors.items():
            for ancestor in ancestors:
                below[ancestor].append(name)
        return below


def read_class_tree(given: HierarchyInput, encoding: str | None) -> ClassTree:
    if isinstance(given, Mapping):
        origin, root = "the hierarchy", given
    elif isinstance(given, str) or hasattr(given, "__fspath__"):
        origin = str(given)
        text, _ = read_text(Path(given), encoding)
        root = parse_json(text, origin)
    else:
        raise InputError(f"The hierarchy is {quoted(given)}. Give a path, or the parsed JSON.")
    if not isinstance(root, Mapping) or not root.get(_CHILDREN):
        raise InputError(f"{origin}: its top has no {_CHILDREN!r}, so it holds no class. {_FORM}")

    # A class has the ancestors of all places in which it stands, as in the official evaluator.
    ancestors: dict[str, dict[str, None]] = {}
    for name, above in _places(root, origin):
        ancestors.setdefault(name, {}).update(dict.fromkeys(above))
    try:
        graphlib.TopologicalSorter(ancestors).prepare()
    except graphlib.CycleError as error:
        raise _cyclic(origin, error.args[1]) from None
    return ClassTree(origin, {name: tuple(above) for name, above in ancestors.items()})


def _places(root: Mapping[str, Any], origin: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each mention of a class, with the classes above it. A part is no kind of its whole, so it has none."""
    root_name = to_name(root.get(_NAME))
    waiting: list[tuple[Any, tuple[str, ...]]] = [(node, ()) for node in _nodes(root, _CHILDREN, origin)]
    while waiting:
        node, above = waiting.pop()
        name = _name_of(node, above, origin)
        if name in above:
            raise _cyclic(origin, [*above[above.index(name) :], name])
        if name == root_name:
            raise _cyclic(origin, [name, *above, name])
        yield name, above
        yield from ((_name_of(part, (*above, name), origin), ()) for part in _nodes(node, _PARTS, origin))
        waiting += [(child, (*above, name)) for child in _nodes(node, _CHILDREN, origin)]


def _nodes(node: Mapping[str, Any], key: str, origin: str) -> list[Any]:
    nodes = node.get(key) or []
    if not isinstance(nodes, list | tuple):
        raise InputError(f"{origin}, {node.get(_NAME)!r}: {key} is {quoted(nodes)}, not a list. {_FORM}")
    return list(nodes)


def _name_of(node: Any, above: tuple[str, ...], origin: str) -> str:
    name = to_name(node.get(_NAME)) if isinstance(node, Mapping) else None
    if name is None:
        place = f"under {above[-1]!r}" if above else "under the root"
        raise InputError(f"{origin}, {place}: {quoted(node)} has no {_NAME}. {_FORM}")
    return name


def _cyclic(origin: str, cycle: list[str]) -> InputError:
    return InputError(
        f"{origin}: the hierarchy is cyclic, since {cycle[0]!r} is its own ancestor ({' > '.join(cycle)}). "
        "Remove one of those links."
    )
