"""Constructed scenes of shapes that are a few numbers each, as tables and as batches."""

import numpy as np
import pandas as pd

IMAGES = 8
SOLID = ["xmin", "ymin", "zmin", "xmax", "ymax", "zmax"]


def scene(seed):
    """The truth and the predictions, with every column that some shape needs. The last image has no object."""
    random = np.random.default_rng(seed)
    count = 60
    truth = pd.DataFrame(random.uniform(20, 80, (count, 3)), columns=["cx", "cy", "cz"])
    truth[["w", "h", "d", "radius"]] = random.uniform(8, 30, (count, 4))
    truth["angle_rad"] = random.uniform(-1.5, 1.5, count)
    truth["image_id"] = random.integers(0, IMAGES - 1, count)
    truth["category_id"] = random.integers(0, 2, count)
    found = truth.iloc[random.integers(0, count, 2 * count)].reset_index(drop=True)
    found[["cx", "cy", "cz", "w", "h", "d"]] += random.normal(0, 1.5, (2 * count, 6))
    found.loc[:15, "image_id"] = random.integers(0, IMAGES, 16)
    found["score"] = random.random(2 * count)
    for side in (truth, found):
        for axis, extent in zip("xyz", "whd", strict=True):
            side[f"{axis}min"] = side[f"c{axis}"] - side[extent] / 2
            side[f"{axis}max"] = side[f"c{axis}"] + side[extent] / 2
    return truth, found


def table(side, columns):
    return side[["image_id", "category_id", *columns, *side.columns.intersection(["score"])]]


def batch(side, **columns_by_key):
    columns_by_key |= {"labels": "category_id"} | ({"scores": "score"} if "score" in side else {})
    return [
        {key: side[side.image_id == image][columns].to_numpy() for key, columns in columns_by_key.items()}
        | {"image_id": image}
        for image in range(IMAGES)
    ]
