"""Constructed data sets, and detectors of known skill that see them."""

from typing import Any, NamedTuple

import numpy as np

Table = dict[str, np.ndarray]

_CELL = 400  # pixels; each object has a cell of its own, so that no box finds another's


class World(NamedTuple):
    title: str
    images: int
    classes: int = 1
    skill: float = 1.2  # the mean quality of a prediction on an object; false alarms have -1.5
    objects: float = 2.0  # per image, on average
    alarms: float = 3.0  # likewise
    evenness: float = 50.0  # the shape of the images' gamma-distributed crowding; under 1, a few hold most
    correlation: float = 0.25  # of the hardness of one image's objects
    blind: float = 0.0  # the share of objects that get no box, however easy
    blank: float = 0.0  # the share of images that get none at all


class DataSet(NamedTuple):
    world: World
    image: np.ndarray
    label: np.ndarray
    box: np.ndarray
    hardness: np.ndarray  # the same for every detector
    clutter: np.ndarray  # per image

    def truth(self) -> dict[str, Any]:
        rows = zip(self.image.tolist(), self.label.tolist(), self.box.tolist(), strict=True)
        return {
            "images": [{"id": image} for image in range(self.world.images)],
            "categories": [{"id": label, "name": f"class{label}"} for label in range(self.world.classes)],
            "annotations": [{"image_id": image, "category_id": label, "bbox": box} for image, label, box in rows],
        }


def _labels(rng: np.random.Generator, classes: int, count: int) -> np.ndarray:
    """The frequency of a class is 1/rank."""
    frequency = 1 / np.arange(1, classes + 1)
    return rng.choice(classes, count, p=frequency / frequency.sum())


def _crowding(rng: np.random.Generator, world: World) -> np.ndarray:
    return rng.gamma(world.evenness, 1 / world.evenness, world.images)


def data_set(rng: np.random.Generator, world: World) -> DataSet:
    counts = rng.poisson(world.objects * _crowding(rng, world))
    image = np.repeat(np.arange(world.images), counts)
    cell = np.arange(image.size) - np.repeat(counts.cumsum() - counts, counts)
    sides = rng.uniform(30, 120, (image.size, 2))
    box = np.column_stack([_CELL * cell + 100, np.full(image.size, 100), sides])
    of_images = world.correlation**0.5 * rng.normal(size=world.images)
    hardness = of_images[image] + (1 - world.correlation) ** 0.5 * rng.normal(size=image.size)
    return DataSet(world, image, _labels(rng, world.classes, image.size), box, hardness, _crowding(rng, world))


def detect(rng: np.random.Generator, data: DataSet, weaker: float = 0.0) -> Table:
    """A prediction's quality sets both its score and how well its box fits."""
    world = data.world
    quality = world.skill - weaker - data.hardness + rng.normal(0, 0.7, data.image.size)
    seen = (quality > -2) & (rng.random(quality.size) >= world.blind)
    jitter = (0.01 + 0.15 / (1 + np.exp(quality)))[:, None] * rng.normal(size=data.box.shape)
    corner, sides = np.hsplit(data.box, 2)
    near = np.hstack([corner + sides * jitter[:, :2], sides * np.exp(jitter[:, 2:])])

    alarm_image = np.repeat(np.arange(world.images), rng.poisson(world.alarms * data.clutter))
    alarms = alarm_image.size
    far = np.column_stack([rng.uniform(0, 2000, alarms), np.full(alarms, 2 * _CELL), rng.uniform(30, 120, (alarms, 2))])
    x, y, w, h = np.vstack([near[seen], far]).T
    logit = np.concatenate([quality[seen], rng.normal(-1.5, 1.2, alarms)])
    predictions = {
        "image_id": np.concatenate([data.image[seen], alarm_image]),
        "category_id": np.concatenate([data.label[seen], _labels(rng, world.classes, alarms)]),
        "score": 1 / (1 + np.exp(-logit)),
        **{"x": x, "y": y, "w": w, "h": h},
    }
    return without_images(rng, predictions, world.blank) if world.blank else predictions


def without_some(rng: np.random.Generator, predictions: Table, share: float) -> Table:
    """The same detector, but for a share of its boxes on objects."""
    kept = (predictions["y"] > _CELL) | (rng.random(predictions["y"].size) >= share)
    return {name: column[kept] for name, column in predictions.items()}


def without_images(rng: np.random.Generator, predictions: Table, share: float) -> Table:
    """The same detector, but for a share of the images, where it sees nothing."""
    is_kept = rng.random(predictions["image_id"].max() + 1) >= share
    return {name: column[is_kept[predictions["image_id"]]] for name, column in predictions.items()}


def print_table(header: list[str], rows: list[list[str]]) -> None:
    print(f"| {' | '.join(header)} |")
    print("|---" * len(header) + "|")
    for row in rows:
        print(f"| {' | '.join(row)} |")
    print()
