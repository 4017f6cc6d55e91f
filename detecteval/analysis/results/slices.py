"""Results for each value of the images' attributes."""

import dataclasses
from collections.abc import Mapping, Sequence

import numpy as np

from detecteval.analysis.document import Document
from detecteval.analysis.matched import Matched
from detecteval.analysis.plan import Plan
from detecteval.analysis.results.evaluation import describe_detector, numbers_only
from detecteval.analysis.schema import Evaluation


def with_slices(document: Document, matched: Matched, plan: Plan, attributes: Mapping[str, Sequence[str]]) -> Document:
    """Every slice is judged at the thresholds of the whole, as a deployed model would be.

    `attributes` has each image's value for each attribute.
    """
    thresholds = {name: record["at_threshold"]["threshold"] for name, record in document["classes"].items()}
    plan = dataclasses.replace(plan, threshold=None, rule=None, target=None, thresholds=thresholds or None)
    if plan.unit == "object":  # a slice keeps no boxes to compute these from
        matched = matched._replace(overlaps=matched.cross_class_overlaps())
    slices = {attribute: _describe_values(matched, plan, values) for attribute, values in attributes.items()}
    return document | {"slices": slices}


def _describe_values(matched: Matched, plan: Plan, value_of_image: Sequence[str]) -> dict[str, Evaluation]:
    evaluations = {}
    for value in sorted(set(value_of_image)):
        part = matched.on_images(np.array([own == value for own in value_of_image]))
        evaluations[value] = numbers_only(describe_detector(part, part.units(plan), plan))
    return evaluations
