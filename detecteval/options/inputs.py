"""The types of what callers may give. Other libraries' objects are described by protocols, so none is imported."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Protocol, TypeAlias


class DataFrame(Protocol):
    """A pandas DataFrame, or another table with named columns."""

    @property
    def columns(self) -> Any: ...


class CocoObject(Protocol):
    """The `COCO` of pycocotools or of `detecteval.compat`."""

    @property
    def dataset(self) -> Any: ...


class StoredResult(Protocol):
    """A `Result`."""

    def to_dict(self) -> Any: ...


class Executor(Protocol):
    """A `concurrent.futures` executor, or a Dask client."""

    @property
    def submit(self) -> Any: ...


FilePath: TypeAlias = str | os.PathLike[str]
Numbers: TypeAlias = float | Iterable[float] | str
WholeNumbers: TypeAlias = int | Iterable[int] | str
Column: TypeAlias = Iterable[Any]
ColumnNames: TypeAlias = str | Sequence[str]
Label: TypeAlias = str | int | float | bool
TableInput: TypeAlias = FilePath | DataFrame | Mapping[str, Column]
TruthInput: TypeAlias = FilePath | DataFrame | CocoObject | Mapping[str, Any] | Iterable[Any]
PredictionsInput: TypeAlias = TruthInput | StoredResult
ModelsInput: TypeAlias = Mapping[Any, PredictionsInput] | Iterable[FilePath] | FilePath
GroupsInput: TypeAlias = FilePath | DataFrame | Mapping[Any, Label]
MergingInput: TypeAlias = FilePath | DataFrame | Mapping[Any, Any]
RecipesInput: TypeAlias = FilePath | DataFrame | Mapping[Any, Label | Sequence[Label]]
HierarchyInput: TypeAlias = FilePath | Mapping[str, Any]
NamesInput: TypeAlias = FilePath | Iterable[str] | Mapping[int, str]
SelectionInput: TypeAlias = FilePath | Iterable[str | int] | int
ThresholdsInput: TypeAlias = FilePath | StoredResult | Mapping[str, Any]
ObjectCounts: TypeAlias = int | Mapping[Any, int]

PixelLayout: TypeAlias = Literal["xywh", "xyxy", "cxcywh", "yxhw", "yxyx", "cycxhw"]
BoxLayout: TypeAlias = Literal[PixelLayout, "xywhn", "xyxyn", "cxcywhn", "yxhwn", "yxyxn", "cycxhwn"]

# For the manual, and for naming these types in docstrings.
MEANINGS = {
    "FilePath": "A path, as text or as a `pathlib.Path`",
    "Numbers": "One number, several, or text with commas between them",
    "WholeNumbers": "One whole number, several, or text with commas between them",
    "Column": "One value per row: a list, an array, a Series or a tensor",
    "ColumnNames": "The names of columns",
    "Label": "A value in a column of labels",
    "TableInput": "The path of a CSV, TSV, spreadsheet or Parquet file; a DataFrame; or a mapping of columns",
    "TruthInput": (
        "A path in any format; parsed COCO JSON; a pycocotools `COCO`; a DataFrame; a mapping of columns; "
        "or a list with one entry per image"
    ),
    "PredictionsInput": "Like `TruthInput`; COCO results; shards, as a folder, pattern or list of paths; or a `Result`",
    "ModelsInput": "A mapping from names to `PredictionsInput`, a list of paths, or one folder of them",
    "GroupsInput": "A table of image and group, or a mapping from the one to the other",
    "MergingInput": '"all", "supercategory", a table, or a mapping from class to merged class or from that to a list',
    "RecipesInput": "A table of model and recipe, or a mapping from the one to the other or from a recipe to a list",
    "HierarchyInput": "The path of Open Images' tree of classes in JSON, or its parsed content",
    "NamesInput": "A file with one name a line, a data.yaml, a list, or a mapping from number to name",
    "SelectionInput": "A list, text with commas, a .txt file with one item a line, or a folder",
    "ThresholdsInput": "A `Result`, its saved or JSON file, a report's thresholds.json, or a mapping by name",
    "ObjectCounts": "One number, or a mapping from each class to its number",
    "Executor": "A `concurrent.futures` executor, or a Dask client",
}
