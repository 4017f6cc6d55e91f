"""Results for each value of the images' attributes."""

import dataclasses
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from detecteval.analysis.document import Document, signature
from detecteval.analysis.evidence import Attributes
from detecteval.analysis.matched import Matched
from detecteval.analysis.plan import Plan
from detecteval.analysis.results.evaluation import describe_evaluation, numbers_only
from detecteval.analysis.schema import Evaluation


def with_slices(document: Document, matched: Matched, plan: Plan, attributes: Attributes) -> Document:
    slices: dict[str, dict[str, Evaluation]] = {}
    for (attribute, value), part, part_plan in parts_of(document, matched, plan, attributes):
        described = describe_evaluation(part, part.units(part_plan), part_plan)
        slices.setdefault(attribute, {})[value] = numbers_only(described)
    resampled = matched.matches.images.cluster_name
    settings = document["settings"] | {"bootstrap": plan.resamples, "resampled": resampled, "seed": plan.seed}
    return document | {"settings": settings, "signature": signature("evaluate", settings), "slices": slices}


def parts_of(
    whole: Mapping[str, Any], matched: Matched, plan: Plan, attributes: Attributes
) -> Iterator[tuple[tuple[str, str], Matched, Plan]]:
    """Each attribute and value, its images, and the plan: that of the `whole`'s thresholds, as in a deployed model."""
    if not attributes:
        return
    thresholds = {name: record["at_threshold"]["threshold"] for name, record in whole["classes"].items()}
    plan = dataclasses.replace(
        plan,
        threshold=None,
        rule=None,
        target=None,
        thresholds=None if plan.unscored else thresholds or None,
        strata=(),
        bootstrap=plan.resamples,  # slices are small, so their numbers mislead without intervals
    )
    if plan.unit == "object":  # a slice keeps no boxes to compute these from
        matched = matched._replace(overlaps=matched.cross_class_overlaps())
    for attribute, value_of_image in attributes.items():
        for value in sorted(set(value_of_image)):
            yield (attribute, value), matched.on_images(np.array([own == value for own in value_of_image])), plan
