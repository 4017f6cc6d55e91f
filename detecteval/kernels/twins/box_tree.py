"""A tree over the objects of a crowded image, so that a prediction meets only those near it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from detecteval.data.arrays import Flags, Floats, Integers, codes_of, expand_ranges

_LEAF = 4
_NODES_AT_ONCE = 50_000


class _Level(NamedTuple):
    """Per node, the box around its members and their longest sides, each as x and y."""

    low: Floats
    high: Floats
    longest: Floats


class BoxTree:
    """Of finite xywh boxes. The halves of node i are nodes 2i and 2i + 1 of the next level."""

    def __init__(self, box: Floats, pixel: float) -> None:
        self._pixel = pixel
        self._members = np.arange(len(box))
        self._levels: list[_Level] = []
        all_edges = _edges_of(box)
        while True:
            nodes = 2 ** len(self._levels)
            self._starts = np.arange(nodes + 1) * len(box) // nodes
            edges = all_edges[self._members]
            low = np.minimum.reduceat(edges, self._starts[:-1])
            high = np.maximum.reduceat(edges, self._starts[:-1])
            longest = np.maximum.reduceat(edges[:, 2:] - edges[:, :2], self._starts[:-1])
            self._levels.append(_Level(low[:, :2], high[:, 2:], longest))
            if len(box) <= _LEAF * nodes:
                break
            # Halving by the edge in which the members differ most also parts large boxes from small ones.
            node = codes_of(self._starts)
            by = (high - low).argmax(axis=1)[node]
            self._members = self._members[np.lexsort((edges[np.arange(len(box)), by], node))]

    def near(self, box: Floats, needed: Floats) -> Iterator[tuple[Integers, Integers]]:
        """In pieces: each pair of a box and a member that share some area, and at least `needed`; and a few more."""
        everyone = np.arange(len(box))
        return self._descend(_edges_of(box), needed, everyone, np.zeros_like(everyone), depth=0)

    def _descend(
        self, edges: Floats, needed: Floats, askers: Integers, nodes: Integers, depth: int
    ) -> Iterator[tuple[Integers, Integers]]:
        for start in range(0, askers.size, _NODES_AT_ONCE):
            asker = askers[start : start + _NODES_AT_ONCE]
            node = nodes[start : start + _NODES_AT_ONCE]
            hopeful = self._may_share(self._levels[depth], node, edges.take(asker, axis=0), needed[asker])
            asker = asker[hopeful]
            node = node[hopeful]
            if depth + 1 < len(self._levels):
                halves = (2 * node[:, None] + (0, 1)).ravel()
                yield from self._descend(edges, needed, asker.repeat(2), halves, depth + 1)
            else:
                owner, position = expand_ranges(self._starts[node], self._starts[node + 1])
                yield asker[owner], self._members[position]

    def _may_share(self, level: _Level, node: Integers, edges: Floats, needed: Floats) -> Flags:
        """The IoU's own operations on bounds of its operands. Rounding keeps order, so no pair is lost to it."""
        low = np.maximum(edges[:, :2], level.low.take(node, axis=0))
        high = np.minimum(edges[:, 2:], level.high.take(node, axis=0))
        width, height = (np.minimum(high - low, level.longest.take(node, axis=0)) + self._pixel).T
        return np.asarray((width > 0) & (height > 0) & (width * height >= needed))


def _edges_of(box: Floats) -> Floats:
    """Left, top, right and bottom."""
    return np.hstack([box[:, :2], box[:, :2] + box[:, 2:]])
