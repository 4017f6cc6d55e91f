"""Images that an `Evaluator` was given more than once, as a distributed sampler repeats some."""

from collections.abc import Sequence
from typing import NamedTuple

from detecteval.data import warning_codes
from detecteval.data.columns import Id
from detecteval.data.problems import CodedWarning, InputError, counted, examples
from detecteval.formats.batches import Entry


class Place(NamedTuple):
    """Where an image stands among the batches."""

    batch: int
    image: int


def one_of_each(batches: Sequence[Sequence[Entry]]) -> tuple[dict[Id, Place], list[CodedWarning]]:
    """The place of each distinct image. Of repeats that differ, the choice does not depend on their order."""
    kept: dict[Id, Place] = {}
    unstable = set()
    for number, entries in enumerate(batches):
        for index, entry in enumerate(entries):
            identifier = len(kept) if entry.id is None else entry.id
            place = kept.setdefault(identifier, Place(number, index))
            earlier = batches[place.batch][place.image]
            if entry.objects != earlier.objects:
                raise InputError(
                    f"image_id {identifier!r} came twice, with different targets. Give each image its own id, "
                    "and reset between epochs."
                )
            if entry.predictions != earlier.predictions:
                unstable.add(str(identifier))
            if entry.predictions < earlier.predictions:
                kept[identifier] = Place(number, index)
    if not unstable:
        return kept, []
    message = (
        f"{counted(len(unstable), 'image')} ({examples(sorted(unstable))}) came twice with different predictions; "
        "one set was used. Unless a sampler repeated them, call reset between epochs."
    )
    return kept, [warning_codes.IMAGES_REPEATED.saying(message)]
