"""What the readers are asked for."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack, cast

from detecteval.data.arrays import Array
from detecteval.data.problems import InputError
from detecteval.data.spelling import spell
from detecteval.geometry.registry import geometry_named
from detecteval.options.option import declarations
from detecteval.options.reading import ReadingOptions
from detecteval.options.strata import StrataColumn, read_from_files

if TYPE_CHECKING:
    from detecteval.formats.source.merging import Merging
    from detecteval.formats.source.source import Source
    from detecteval.geometry.base import Reach


def remedy_for_no_scores() -> str:
    return (
        "Save predictions with their confidence (in Ultralytics, save_conf=True) or, if they have none, "
        f"give {spell('unscored', True)}. If these are the true labels, give them first."
    )


class Reading(NamedTuple):
    """The options of reading, and what the scoring needs of the boxes."""

    options: ReadingOptions
    geometry: str = "bbox"
    reach: "Reach | None" = None
    protocol: str = "coco"
    federated: bool = False
    hierarchical: bool = False
    needs_pixels: bool = False
    uses_sizes: bool = True
    strata: tuple[StrataColumn, ...] = ()
    merging: "Merging | None" = None  # once the truth is read

    @classmethod
    def of(cls, options: Mapping[str, Any], **needs: Any) -> "Reading":
        """From a command's checked options. The others, such as an executor, could not be sent to a worker."""
        own = {name: options[name] for name in declarations(ReadingOptions)}
        return cls(cast(ReadingOptions, own), **needs)

    def with_options(self, **changes: Unpack[ReadingOptions]) -> "Reading":
        return self._replace(options=self.options | changes)

    def side(self, *, scored: bool) -> "Side":
        options = self.options
        if scored:
            return Side(True, options["pred_format"], options["pred_columns"], self, "the predictions")
        return Side(False, options["truth_format"], options["truth_columns"], self, "the truth")

    def settings(self) -> dict[str, Any]:
        """The options that were given and shape the numbers."""
        known = declarations(ReadingOptions)
        given = {name: value for name, value in self.options.items() if known[name].option.recorded and value}
        return given if self.merging is None else given | {"merge_classes": self.merging.setting}


class Side(NamedTuple):
    """What one reader needs to know."""

    scored: bool
    format: str | None
    columns: Any
    reading: Reading
    name: str  # for messages, where there is no path
    offset: int = 0  # to add to class numbers before they are named
    pose: int = 0  # how many numbers of keypoints follow a box in the truth's text files
    truth: "Source | None" = None  # for predictions whose files can be read in two ways
    beside: Sequence[Any] = ()  # for the truth: the predictions as they were given

    def true_classes_among(self, names: Iterable[str]) -> set[str]:
        """Those that are, in any case, the name or id of a class with objects, or that are renamed to one."""
        if self.truth is None:
            return set()
        classes = [self.truth.classes[code] for code in set(self.truth.label.tolist())]
        spellings = [*(self.options["rename"] or ()), *(part for key in classes for part in key if part is not None)]
        known = {str(spelling).casefold() for spelling in spellings}
        return {name for name in names if name.casefold() in known}

    @property
    def options(self) -> ReadingOptions:
        return self.reading.options

    @property
    def needs_scores(self) -> bool:
        return self.scored and not self.options["unscored"]

    @property
    def needs_radii(self) -> bool:
        """Whether its points' own radii decide the hits."""
        reach = self.reading.reach
        return not self.scored and (reach is None or reach.distance is None)

    @property
    def reads_coordinates(self) -> bool:
        return geometry_named(self.reading.geometry).is_few_numbers

    @property
    def wanted_attributes(self) -> list[StrataColumn]:
        return [] if self.scored else read_from_files(self.reading.strata)

    def attributes_of(self, records: Iterable[Any], origin: str) -> Array | None:
        """For `Source.attributes`, from a mapping for each row. `records` is left alone unless some are wanted."""
        if not self.wanted_attributes:
            return None
        from detecteval.formats.source.attributes import attributes_of_records

        return attributes_of_records(records, self.wanted_attributes, origin)

    def refusal_of_layout(self, origin: str) -> InputError:
        """For a side whose rows all have shapes of their own."""
        return InputError(
            f"{origin}: {spell(self.layout_option)} is for boxes of four numbers, and these are "
            f"{geometry_named(self.reading.geometry).plural}. Leave it out; the columns of a table or a text file "
            f"can be named with {spell(self.columns_option)}."
        )

    @property
    def stated_layout(self) -> str | None:
        return self.options["box_format"] if self.scored else self.options["truth_box_format"]

    @property
    def layout_option(self) -> str:
        return "box_format" if self.scored else "truth_box_format"

    @property
    def seeks_images(self) -> bool:
        """Whether image files beside the annotations may tell which images there are."""
        return not self.scored and self.options["images"] is None

    @property
    def format_option(self) -> str:
        return "pred_format" if self.scored else "truth_format"

    @property
    def columns_option(self) -> str:
        return "pred_columns" if self.scored else "truth_columns"
