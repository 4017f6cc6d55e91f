"""One constructed scene of oriented boxes, written in every format that has them, as `writers` does for boxes."""

import json
import math

import numpy as np
from writers import DataSet, write

NAMES = ["plane", "small-vehicle", "배"]


class TurnedScene(DataSet):
    """A box is its centre, sides and radians. Every fourth is upright, and some reach out of their image."""

    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        self.sizes = {f"P{number:04d}": (512, int(rng.choice([256, 640]))) for number in range(8)}
        self.objects, self.found = [], []
        for stem in self.sizes:
            for _ in range(0 if stem in ("P0000", "P0005") else 6):
                angle = rng.uniform(-3, 3) if len(self.objects) % 4 else 0
                label, box = len(self.objects) % 3, np.array([*rng.uniform(5, 250, 2), *rng.uniform(12, 150, 2), angle])
                self.objects.append((stem, label, box.tolist()))
                for _ in range(rng.integers(3)):
                    moved = box + rng.uniform(-1, 1, 5) * [4, 4, 4, 4, 0.2 * bool(angle)]
                    self.found.append((stem, label, moved.tolist(), rng.uniform(0.1, 1)))
            self.found.append((stem, int(rng.integers(3)), [200.0, 200.0, 30.0, 9.0, 1.0], rng.uniform(0.1, 1)))


def points(box):
    x, y, width, height, angle = box
    turn = complex(math.cos(angle), math.sin(angle))
    corners = [
        complex(x, y) + complex(a * width, b * height) / 2 * turn for a, b in ((-1, -1), (1, -1), (1, 1), (-1, 1))
    ]
    return [[corner.real, corner.imag] for corner in corners]


def numbers(box):
    return [number for point in points(box) for number in point]


def unturned(box):
    x, y, width, height, _ = box
    return [x - width / 2, y - height / 2, x + width / 2, y + height / 2]


def line(*cells):
    return " ".join(map(str, cells)) + "\n"


def coco(scene, scored, folder):
    ids = {stem: number for number, stem in enumerate(scene.sizes, 1)}
    records = [
        {"id": number, "image_id": ids[stem], "category_id": label, "obb": box}
        | dict(zip(["score"], score, strict=False))
        for number, (stem, label, box, *score) in enumerate(scene.rows(scored), 1)
    ]
    return {
        "images": [
            {"id": ids[s], "file_name": f"{s}.png", "width": w, "height": h} for s, (w, h) in scene.sizes.items()
        ],
        "categories": [{"id": index, "name": name} for index, name in enumerate(NAMES)],
        "annotations": records,
    }


def dota_labels(scene, scored, folder):
    for stem in scene.sizes:
        rows = [
            line(*numbers(box), NAMES[label], *(score or [0])) for _, label, box, *score in scene.rows(scored, stem)
        ]
        write(folder / f"{stem}.txt", "".join(["imagesource:GoogleEarth\n", "gsd:null\n", *rows]).replace("\n", "\r\n"))
    return folder


def dota(scene, scored, folder):
    """The truth is a root, whose empty images have no label file. The results are one file per class."""
    if scored:
        for index, name in enumerate(NAMES):
            rows = [line(stem, score, *numbers(box)) for stem, label, box, score in scene.found if label == index]
            write(folder / f"Task1_{name}.txt", "".join(rows))
        return folder
    for stem in {row[0] for row in scene.objects}:
        rows = [line(*numbers(box), NAMES[label]) for _, label, box in scene.rows(scored, stem)]
        write(folder / f"val/labelTxt-v1.0/labelTxt/{stem}.txt", "".join(rows).replace(" ", "\t"))
    write(folder / "train/labelTxt/other.txt", "0 0 9 0 9 9 0 9 plane 0")
    scene.write_images(folder / "val/images")
    return folder


def ultralytics(scene, scored, folder, plain_rows=False):
    for stem, size in scene.sizes.items():
        rows = []
        for _, label, box, *score in scene.rows(scored, stem):
            shape = box[:4] if plain_rows and not box[4] else numbers(box)
            rows.append(line(label, *(value / size[index % 2] for index, value in enumerate(shape)), *score))
        write(folder / f"labels/val/{stem}.txt", "".join(rows))
    scene.write_images(folder / "images/val")
    return write(folder / "data.yaml", f"val: images/val\nnames: {NAMES}")


def ultralytics_with_plain_rows(scene, scored, folder):
    return ultralytics(scene, scored, folder, plain_rows=True)


def cvat_shape(box, score, attributes, polygon=False):
    inner = "".join(f'<attribute name="score">{value}</attribute>' for value in score)
    if polygon:
        return f'<polygon {attributes} points="{";".join(f"{x},{y}" for x, y in points(box))}">{inner}</polygon>'
    corners = 'xtl="{}" ytl="{}" xbr="{}" ybr="{}"'.format(*unturned(box))
    rotation = f'rotation="{math.degrees(box[4]) % 360}"' if box[4] else ""
    return f"<box {attributes} {corners} {rotation}>{inner}</box>"


def cvat(scene, scored, folder):
    images = ""
    for stem, (width, height) in scene.sizes.items():
        shapes = "".join(
            cvat_shape(box, score, f'label="{NAMES[label]}"', polygon=number % 3 == 1)
            for number, (_, label, box, *score) in enumerate(scene.rows(scored, stem))
        )
        images += f'<image name="{stem}.png" width="{width}" height="{height}">{shapes}</image>'
    return write(folder / "annotations.xml", f"<annotations>{images}</annotations>")


def labelme(scene, scored, folder):
    for stem, (width, height) in scene.sizes.items():
        shapes = []
        for number, (_, label, box, *score) in enumerate(scene.rows(scored, stem)):
            kind = ("rotation", "oriented_rectangle", "polygon")[number % 3] if box[4] else "rectangle"
            outline = points(box) if box[4] else points(box)[::2]
            shapes.append({"label": NAMES[label], "shape_type": kind, "points": outline, "score": (score or [None])[0]})
        write(folder / f"{stem}.json", json.dumps({"shapes": shapes, "imageWidth": width, "imageHeight": height}))
    return folder


def tags(names, values):
    return "".join(f"<{name}>{value}</{name}>" for name, value in zip(names.split(), values, strict=False))


def voc_shape(box, number):
    bndbox = f"<bndbox>{tags('xmin ymin xmax ymax', unturned(box))}</bndbox>"
    rotation = (
        f"<attributes><attribute>{tags('name value', ['rotation', math.degrees(box[4])])}</attribute></attributes>"
    )
    corners = tags("x1 y1 x2 y2 x3 y3 x4 y4", numbers(box))
    forms = [
        f"<robndbox>{tags('cx cy w h angle', box)}</robndbox>",
        bndbox + rotation,
        f"{bndbox}<robndbox>{corners}</robndbox>",
        f"<polygon>{corners}</polygon>",
        f"<bndbox>{corners}</bndbox>",
    ]
    return forms[number % len(forms)] if box[4] else bndbox


def voc(scene, scored, folder):
    for stem, size in scene.sizes.items():
        objects = "".join(
            f"<object>{tags('name score', [NAMES[label], *score])}{voc_shape(box, number)}</object>"
            for number, (_, label, box, *score) in enumerate(scene.rows(scored, stem))
        )
        write(folder / f"{stem}.xml", f"<annotation><size>{tags('width height', size)}</size>{objects}</annotation>")
    return folder


TURNED_WRITERS = {
    writer.__name__: writer
    for writer in (dota, dota_labels, ultralytics, ultralytics_with_plain_rows, cvat, labelme, voc)
}
