"""What matching leaves behind. Every result is read from here; nothing matches again."""

import dataclasses
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from detecteval.data.arrays import Array, Bytes, Flags, Indices, Integers, ReadOnlyArrays, positions_among, take_rows
from detecteval.data.columns import Images
from detecteval.detection.protocols import Protocol
from detecteval.detection.ranking import Ranking
from detecteval.kernels.loops import IGNORED, count_codes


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
    object_strata: Array | None = None  # as in `Truth`
    object_ids: Array | None = None  # likewise; they outlast the boxes

    spare_image: Indices  # the predictions that were given but not judged
    spare_label: Indices

    def counted(self, size: int = 0) -> Flags:
        """Which objects count."""
        return np.asarray((self.object_ignored & (1 << size)) == 0)

    def unexcused(self, size: int = 0) -> Flags:
        """Which rows are false if they take no object."""
        return np.asarray((self.excused & (1 << size)) == 0)

    def found(self, rows: Flags | None = None) -> Flags:
        """Which objects were taken at the lowest IoU threshold: by any prediction, or by a flagged one."""
        partner = self.partner if rows is None else self.partner[rows[self.paired]]
        found = np.zeros(self.object_label.size, bool)
        found[partner[partner >= 0]] = True
        return found

    def objects(self, size: int = 0) -> Integers:
        """Counted objects per class."""
        return count_codes(self.object_label.compress(self.counted(size)), len(self.classes))

    def predictions(self) -> Integers:
        """Predictions per class, as given."""
        judged = np.diff(self.ranking.starts)
        if self.protocol.shares_hits:
            from detecteval.detection.shared_hits import copied_rows

            judged = np.diff(self.ranking.keep(~copied_rows(self.ranking)).starts)
        return judged + np.bincount(self.spare_label, minlength=len(self.classes))

    @cached_property
    def verdict(self) -> Bytes:
        """Each row's outcome at the lowest IoU threshold, over all sizes."""
        verdict = (self.excused & 1) * np.uint8(IGNORED)  # and FALSE, which is 0, where it is not excused
        verdict[self.paired] = self.outcome[0, :, 0]
        return verdict

    def on_images(self, wanted: Flags) -> "Matches":
        """Images are matched each on its own, so a subset needs no new matching."""
        rows = wanted[self.ranking.image]
        pairs = rows[self.paired]
        objects = wanted[self.object_image]
        spare = wanted[self.spare_image]
        new_image = positions_among(wanted)
        new_object = np.append(positions_among(objects), np.int32(-1))  # a partner of -1 stays -1
        ranking = self.ranking.keep(rows)
        return dataclasses.replace(
            self,
            images=self.images.take(np.flatnonzero(wanted)),
            ranking=dataclasses.replace(ranking, image=new_image[ranking.image]),
            excused=self.excused[rows],
            paired=positions_among(rows)[self.paired[pairs]],
            outcome=self.outcome.compress(pairs, axis=1),
            partner=new_object[self.partner[pairs]],
            object_image=new_image[self.object_image[objects]],
            **take_rows(self, objects, "object_label", "object_ignored", "lost_to_cap", "object_strata", "object_ids"),
            spare_image=new_image[self.spare_image[spare]],
            spare_label=self.spare_label[spare],
        )
