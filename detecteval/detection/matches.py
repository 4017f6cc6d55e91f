"""What matching leaves behind. Every result is read from here; nothing matches again."""

import dataclasses
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from detecteval.data.arrays import Array, Bytes, Flags, Indices, Integers, ReadOnlyArrays, take_rows
from detecteval.data.columns import Images
from detecteval.detection.protocols import Protocol
from detecteval.detection.ranking import Ranking
from detecteval.kernels.loops import IGNORED


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Matches(ReadOnlyArrays):
    """Most predictions overlap nothing, so only the `paired` rows have outcomes of their own."""

    protocol: Protocol
    images: Images
    classes: tuple[str, ...]
    frequencies: tuple[str, ...]
    in_pixels: bool

    ranking: Ranking  # the predictions within the largest cap
    excused: Bytes  # per row; bit a: unmatched, it is ignored in size range a
    paired: Indices
    outcome: Bytes  # [size range, paired row, IoU threshold]: FALSE, HIT or IGNORED
    partner: Indices  # per paired row, the object it took at the lowest IoU, or -1

    object_image: Indices
    object_label: Indices
    object_ignored: Bytes  # bit a: it does not count in size range a
    lost_to_cap: Flags  # missed, though a prediction beyond the cap overlaps it

    spare_image: Indices  # the predictions that were given but not judged
    spare_label: Indices

    def counted(self, size: int = 0) -> Flags:
        """Which objects count."""
        return np.asarray(self.object_ignored & (1 << size) == 0)

    def found(self, rows: Array | None = None) -> Flags:
        """Which objects were taken at the lowest IoU threshold: by any prediction, or by one of `rows`."""
        partner = self.partner if rows is None else self.partner[np.isin(self.paired, rows)]
        return np.bincount(partner + 1, minlength=self.object_label.size + 1)[1:] > 0

    def objects(self, size: int = 0) -> Integers:
        """Counted objects per class."""
        return np.bincount(self.object_label[self.counted(size)], minlength=len(self.classes))

    def predictions(self) -> Integers:
        """Predictions per class, as given."""
        return np.diff(self.ranking.starts) + np.bincount(self.spare_label, minlength=len(self.classes))

    @cached_property
    def verdict(self) -> Bytes:
        """Each row's outcome at the lowest IoU threshold, over all sizes."""
        verdict = (self.excused & 1) * np.uint8(IGNORED)
        verdict[self.paired] = self.outcome[0, :, 0]
        return verdict

    def on_images(self, wanted: Flags) -> "Matches":
        """Images are matched each on its own, so a subset needs no new matching."""
        new_image = wanted.cumsum(dtype=np.int32) - 1
        rows, objects, spare = (wanted[image] for image in (self.ranking.image, self.object_image, self.spare_image))
        pairs, ranking = rows[self.paired], self.ranking.keep(rows)
        return dataclasses.replace(
            self,
            images=self.images.take(np.flatnonzero(wanted)),
            ranking=dataclasses.replace(ranking, image=new_image[ranking.image]),
            excused=self.excused[rows],
            paired=rows.cumsum(dtype=np.int32)[self.paired[pairs]] - 1,
            outcome=self.outcome.compress(pairs, axis=1),
            partner=np.append(objects.cumsum(dtype=np.int32) - 1, np.int32(-1))[self.partner[pairs]],
            object_image=new_image[self.object_image[objects]],
            **take_rows(self, objects, "object_label", "object_ignored", "lost_to_cap"),
            spare_image=new_image[self.spare_image[spare]],
            spare_label=self.spare_label[spare],
        )
