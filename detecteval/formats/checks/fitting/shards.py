"""One sample from predictions that come in shards."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from detecteval.data.arrays import Flags, Integers
from detecteval.data.keys import Key
from detecteval.formats.checks.fitting.sample import Probes, Sample


class ShardSample(NamedTuple):
    """A sample without its truth, small enough to come back from a worker."""

    origin: str
    classes: Sequence[Key]
    count_of_code: Integers
    probes: Probes
    passed_over: Flags  # per image: it has predictions here, but was not probed
    has_shapes: bool

    @classmethod
    def of(cls, sample: Sample, held: Flags) -> "ShardSample":
        side = sample.predictions
        passed_over = held & ~sample.is_probed
        return cls(side.origin, side.classes, sample.count_of_code, sample.probes, passed_over, sample.has_shapes)


def pooled(outline: Sample, shards: Sequence[ShardSample], images: Flags) -> Sample:
    """`outline` knows the classes of all shards, and `images` flags those that are evaluated."""
    code_of = {key: code for code, key in enumerate(outline.predictions.classes)}
    count_of_code = np.zeros(len(code_of), np.int64)
    parts = []
    for number, shard in enumerate(shards):
        codes = np.array([code_of[key] for key in shard.classes], np.int32)
        np.add.at(count_of_code, codes, shard.count_of_code)
        parts.append(shard.probes._replace(code=codes[shard.probes.code], shard=shard.probes.shard + number))
    probes = Probes.joined(parts)
    return outline._replace(
        probes=probes.take(np.argsort(-probes.score, kind="stable")),
        is_probed=images & ~np.logical_or.reduce([shard.passed_over for shard in shards]),
        count_of_code=count_of_code,
        has_shapes=any(shard.has_shapes for shard in shards),
        shards=[shard.origin for shard in shards],
    )
