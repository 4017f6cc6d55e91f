"""What the readers are asked for."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack, cast

from detecteval.options.option import declarations
from detecteval.options.reading import ReadingOptions

if TYPE_CHECKING:
    from detecteval.formats.source.source import Source


class Reading(NamedTuple):
    """The options of reading, and what the scoring needs of the boxes."""

    options: ReadingOptions
    geometry: str = "bbox"
    federated: bool = False
    needs_pixels: bool = False
    uses_sizes: bool = True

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
        return {name: value for name, value in self.options.items() if value and known[name].option.recorded}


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
    def seeks_images(self) -> bool:
        """Whether image files beside the annotations may tell which images there are."""
        return not self.scored and self.options["images"] is None

    @property
    def columns_option(self) -> str:
        return "pred_columns" if self.scored else "truth_columns"
