"""Results for each value of the images' attributes."""

import dataclasses
from collections.abc import Mapping, Sequence

import numpy as np

from detecteval.analysis.document import Document
from detecteval.analysis.matched import Matched
from detecteval.analysis.plan import Plan
from detecteval.analysis.results.evaluation import describe_evaluation, numbers_only


def with_slices(document: Document, matched: Matched, plan: Plan, attributes: Mapping[str, Sequence[str]]) -> Document:
    """Every slice is judged at the thresholds of the whole, as a deployed model would be."""
    thresholds = {name: record["at_threshold"]["threshold"] for name, record in document["classes"].items()}
    plan = dataclasses.replace(plan, threshold=None, rule=None, target=None, thresholds=thresholds or None)
    if plan.unit == "object":
        matched = matched._replace(overlaps=matched.cross_class_overlaps())

    def describe(wanted: list[bool]) -> Document:
        part = matched.on_images(np.array(wanted))
        return numbers_only(describe_evaluation(part, part.units(plan), plan))

    return document | {
        "slices": {
            attribute: {value: describe([own == value for own in values]) for value in sorted(set(values))}
            for attribute, values in attributes.items()
        }
    }
