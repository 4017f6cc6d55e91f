"""What the search for mistakes looks at: the true objects, and a bounded sample of the confident predictions."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from detecteval.data.arrays import Array, Flags, Floats, Indices, Integers, first_of_each, stable_order, starts_of
from detecteval.formats.join.link import Linked
from detecteval.formats.source.source import Source
from detecteval.geometry.layouts import is_fractional
from detecteval.kernels.loops import count_codes

_MOST_PROBES = 2500
_MOST_COMPARISONS = 2_000_000  # of a probe with an object, for one reading
_FEWEST_PROBES = 10  # so that a truth of very few objects still meets several predictions
_SCORES_SAMPLED = 5000  # to find where confidence begins
_MOST_MEASURED = 64  # image files
_GOLDEN_RATIO = (5**0.5 - 1) / 2


class Objects(NamedTuple):
    """Sorted by image."""

    starts: Integers  # per image, and the end of the last
    image: Indices
    label: Indices
    written: Floats  # the four numbers as the file has them
    box: Floats


class Probes(NamedTuple):
    """Confident predictions, the most confident first."""

    image: Indices
    code: Indices  # among the predictions' own classes
    score: Floats
    written: Floats
    box: Floats
    shard: Indices

    @classmethod
    def joined(cls, parts: Sequence["Probes"]) -> "Probes":
        return cls._make(np.concatenate(columns) for columns in zip(*parts, strict=True))

    def take(self, rows: Array | slice) -> "Probes":
        return Probes._make(column[rows] for column in self)


class Sample(NamedTuple):
    """Boxes are xywh on the truth's images. The two `Source`s serve for their keys and layouts, not for their rows."""

    truth: Source
    predictions: Source
    objects: Objects
    probes: Probes
    sizes: Floats  # per image, NaN where unknown
    is_probed: Flags  # per image: its confident predictions, if it has any, are among the probes
    label_of_code: Indices  # per predicted class: the true class that it joins, or -1
    count_of_code: Integers  # per predicted class: all its predictions
    is_chosen: Flags  # per true class: it is evaluated
    objects_of_class: Integers  # per true class, on the images that are evaluated
    options: Mapping[str, Any]  # those of reading that the caller has, as they were given
    has_shapes: bool  # the predictions are matched by their shapes, whatever their boxes say
    shards: Sequence[str] = ()
    images_are_ordered: bool = True  # neighbours in the list are neighbours in the data set
    merged_label: Indices | None = None  # per true class: what it becomes, where classes are merged
    ancestors: frozenset[str] = frozenset()  # the true classes that gained the objects of their descendants

    @property
    def labels(self) -> Indices:
        return self.label_of_code[self.probes.code]

    @property
    def probe_sizes(self) -> Floats:
        return self.sizes[self.probes.image]

    def with_probes(self, **columns: Array) -> "Sample":
        return self._replace(probes=self.probes._replace(**columns))

    def on_probes(self, rows: Array | slice) -> "Sample":
        return self._replace(probes=self.probes.take(rows))


def sample_of(linked: Linked, images: Flags, classes: Flags, options: Mapping[str, Any], *, shards: int = 1) -> Sample:
    """`images` and `classes` flag those that are evaluated. Each of several `shards` gives its share of the probes."""
    truth = linked.truth
    predictions = linked.predictions
    score = np.empty(0) if predictions.score is None else predictions.score
    objects = _objects_of(truth, linked.truth_box)

    # A detector that saw only some images is confident about as many boxes as those hold objects.
    per_image = count_codes(linked.image, images.size)
    wanted = int(np.diff(objects.starts)[per_image > 0].sum())
    most = max(_MOST_PROBES // shards, 5 * _FEWEST_PROBES)
    rows = _confident_rows(score, max(wanted, _FEWEST_PROBES))
    rows = rows[images[linked.image[rows]]]
    is_probed = images & (_evenly(images.size) * rows.size < most)
    if not is_probed[linked.image[rows]].any():  # a few images hold them all
        is_probed = images
    rows = rows[is_probed[linked.image[rows]]]
    rows = rows[np.argsort(-score[rows], kind="stable")]
    rows = rows[: min(2 * most, _affordable(linked.image[rows], objects))]

    shard = np.zeros(rows.size, np.int32)
    probes = Probes(
        linked.image[rows], predictions.label[rows], score[rows], predictions.box[rows], linked.box[rows], shard
    )
    return Sample(
        truth=truth,
        predictions=predictions,
        objects=objects,
        probes=probes,
        sizes=truth.known_sizes(),
        is_probed=is_probed,
        label_of_code=np.array(linked.classes, np.int32),
        count_of_code=count_codes(predictions.label, len(predictions.classes)),
        is_chosen=classes,
        objects_of_class=np.bincount(truth.label[images[truth.image]], minlength=classes.size),
        options=options,
        has_shapes=predictions.shapes is not None,
    )


def _objects_of(truth: Source, box: Floats) -> Objects:
    order = stable_order(truth.image)
    sorted_box = box.take(order, axis=0)
    return Objects(
        starts=starts_of(truth.image, len(truth.images)),
        image=truth.image[order],
        label=truth.label[order],
        written=sorted_box if truth.box is box else truth.box.take(order, axis=0),
        box=sorted_box,
    )


def _confident_rows(score: Floats, wanted: int) -> Integers:
    """About the `wanted` highest scores, with all their equals."""
    if wanted >= score.size:
        return np.arange(score.size)
    some = score
    if score.size > _SCORES_SAMPLED:
        some = score[(_evenly(_SCORES_SAMPLED) * score.size).astype(np.int64)]
    some = np.sort(some)
    rank = max(1, wanted * some.size // score.size)
    return np.flatnonzero(score >= some[-rank])


def _evenly(count: int) -> Floats:
    """Numbers that cover 0 to 1 evenly, but in step with no pattern, such as 100 predictions an image."""
    multiples = np.arange(count) * _GOLDEN_RATIO
    return np.asarray(multiples - np.floor(multiples))


def _affordable(image: Indices, objects: Objects) -> int:
    """How many of these probes may be taken."""
    comparisons = np.diff(objects.starts)[image].cumsum()
    return int(np.searchsorted(comparisons, _MOST_COMPARISONS, "right"))


def with_some_sizes(sample: Sample) -> Sample:
    """Frames and turns need the images' sizes. Where only the image files have them, a few of those are measured."""
    unsized = sample.probes.image[np.isnan(sample.probe_sizes[:, 0])]
    if sample.truth.files is None or not unsized.size or is_fractional(sample.truth.layout):
        return sample
    from detecteval.formats.source.image_files import with_measured_sizes

    wanted = np.zeros(len(sample.sizes), bool)
    wanted[unsized[first_of_each(unsized)][:_MOST_MEASURED]] = True
    return sample._replace(sizes=with_measured_sizes(sample.truth, wanted).known_sizes())
