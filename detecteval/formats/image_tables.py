"""Released pickles of an `Evaluator` with groups name `ImageTable` here."""

from detecteval.formats.join.image_attributes import ImageTable

__all__ = ["ImageTable"]
