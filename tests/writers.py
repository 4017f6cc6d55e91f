"""One constructed data set, written in every format. Each writer returns what to pass, and any options it needs."""

import csv
import gzip
import json
from xml.sax.saxutils import escape, quoteattr

import numpy as np
import pandas as pd
from PIL import Image
from scenes import coco_object

NAMES = ["고양이", "café au lait", "no", "塑料"]


class DataSet:
    """Sizes are powers of two and corners quarter pixels, so that every conversion is exact."""

    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        self.sizes = {f"{number:03d}": (2 ** int(rng.integers(8, 10)), 256) for number in range(1, 13)}
        self.objects, self.found = [], []
        for stem in self.sizes:
            for _ in range(rng.integers(0, 4) if stem != "001" else 8):
                label, box = len(self.objects) % 4, (rng.integers([20, 20, 60, 60], 480) / 4).tolist()
                self.objects.append((stem, label, box))
                for _ in range(rng.integers(1, 3)):
                    moved = (box + rng.integers(-16, 17, 4) / 4).tolist()
                    self.found.append((stem, label if rng.random() < 0.85 else 0, moved, round(rng.random(), 1)))
            self.found.append((stem, int(rng.integers(4)), [200.0, 200.0, 30.0, 30.0], 0.05))

    def rows(self, scored, stem=None):
        return [row for row in (self.found if scored else self.objects) if stem in (None, row[0])]

    def write_images(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        for stem, size in self.sizes.items():
            Image.new("1", size).save(folder / f"{stem}.png")
        return folder


def corners(box):
    return [box[0], box[1], box[0] + box[2], box[1] + box[3]]


def fractions(values, size):
    return [value / size[index % 2] for index, value in enumerate(values)]


def write(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def coco_document(data, scored, first_id=1):
    ids = {stem: first_id + 10 * index for index, stem in enumerate(data.sizes)}
    records = [
        {
            "id": n,
            "image_id": ids[stem],
            "category_id": label + first_id,
            "bbox": box,
            "area": box[2] * box[3],
            "iscrowd": 0,
        }
        | ({"score": score[0]} if score else {})
        for n, (stem, label, box, *score) in enumerate(data.rows(scored), 1)
    ]
    return {
        "images": [
            {"id": ids[s], "file_name": f"{s}.png", "width": w, "height": h} for s, (w, h) in data.sizes.items()
        ],
        "categories": [{"id": index + first_id, "name": name} for index, name in enumerate(NAMES)],
        "annotations": records,
    }


def coco(data, scored, folder):
    return write(folder / "boxes.json", json.dumps(coco_document(data, scored, 5 if scored else 1))), {}


def coco_utf16_gzip(data, scored, folder):
    folder.mkdir()
    text = json.dumps(coco_document(data, scored), ensure_ascii=False, indent=1)
    (folder / "boxes.json.gz").write_bytes(gzip.compress(text.encode("utf-16")))
    return folder / "boxes.json.gz", {}


def pycocotools_object(data, scored, folder):
    return coco_object(coco_document(data, scored)), {}


def write_labels(data, scored, folder, polygons=False):
    for stem, size in data.sizes.items():
        lines = []
        for number, (_, label, (x, y, w, h), *score) in enumerate(data.rows(scored, stem)):
            shape = [x, y, x + w, y, x + w / 2, y + h] if polygons and number % 2 else [x + w / 2, y + h / 2, w, h]
            lines.append(" ".join(map(str, [label, *fractions(shape, size), *score])))
        if lines:
            write(folder / f"{stem}.txt", "\n".join(lines))


def yolo_folder(data, scored, folder, polygons=False):
    write_labels(data, scored, folder / "labels", polygons)
    options = {"names": write(folder / "list.txt", "\r\n".join(NAMES), "utf-8-sig")}
    return folder / "labels", options | ({} if scored else {"images": data.write_images(folder / "pictures")})


def yolo_polygons(data, scored, folder):
    return yolo_folder(data, scored, folder, polygons=True)


def yolo_root(data, scored, folder):
    write_labels(data, scored, folder / "labels/val")
    write(folder / "labels/train/other.txt", "0 0.5 0.5 0.1 0.1")
    data.write_images(folder / "images/val")
    names = "".join(f"  {index}: {name}\n" for index, name in enumerate(NAMES))
    write(folder / "data.yaml", f"path: ../elsewhere\ntrain: images/train\nval: images/val\nnames:\n{names}")
    return folder, {}


def roboflow_yaml(data, scored, folder):
    write_labels(data, scored, folder / "valid/labels")
    data.write_images(folder / "valid/images")
    return write(folder / "data.yaml", f"train: ../train/images\nval: ../valid/images\nnames: {NAMES}"), {}


def darknet(data, scored, folder):
    write_labels(data, scored, data.write_images(folder / "obj_train_data"))
    write(folder / "train.txt", "".join(f"data/obj_train_data/{stem}.png\n" for stem in data.sizes))
    write(folder / "obj.names", "\n".join(NAMES))
    write(folder / "obj.data", "classes = 4\ntrain = data/train.txt\nnames = data/obj.names\nbackup = backup/")
    return folder, {}


def text_with_names(data, scored, folder):
    for stem in data.sizes:
        lines = [
            " ".join(map(str, [NAMES[label], *score, *corners(box)]))
            for _, label, box, *score in data.rows(scored, stem)
        ]
        write(folder / f"{stem}.txt", "\r\n".join(lines) + "\r\n\r\n")
    if scored:
        return folder, {"pred_columns": "class,score,xmin,ymin,xmax,ymax"}
    return folder, {
        "truth_columns": "class,xmin,ymin,xmax,ymax",
        "images": data.write_images(folder.parent / "pictures"),
    }


def voc(data, scored, folder):
    def bndbox(box):
        return "<bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax></bndbox>".format(*corners(box))

    for stem, (width, height) in data.sizes.items():
        objects = "".join(
            f"<object><part><name>ear</name>{bndbox([1, 1, 2, 2])}</part>"
            f"<name>{escape(NAMES[label])}</name>{bndbox(box)}"
            f"{f'<score>{score[0]}</score>' if score else ''}</object>"
            for _, label, box, *score in data.rows(scored, stem)
        )
        size = f"<size><width>{width}</width><height>{height}</height></size>"
        write(
            folder / f"Annotations/{stem}.xml",
            f"<annotation><filename>stale.jpg</filename>{size}{objects}</annotation>",
        )
    return folder, {}


def cvat(data, scored, folder):
    images = ""
    for number, (stem, (width, height)) in enumerate(data.sizes.items()):
        boxes = "".join(
            '<box label={} xtl="{}" ytl="{}" xbr="{}" ybr="{}">'.format(quoteattr(NAMES[label]), *corners(box))
            + (f'<attribute name="score">{score[0]}</attribute></box>' if score else "</box>")
            for _, label, box, *score in data.rows(scored, stem)
        )
        images += f'<image id="{99 - number}" name="set/{stem}.png" width="{width}" height="{height}">{boxes}</image>'
    return write(folder / "annotations.xml", f'<?xml version="1.0"?><annotations>{images}</annotations>'), {}


def labelme(data, scored, folder):
    for stem, (width, height) in data.sizes.items():
        shapes = [
            {
                "label": NAMES[label],
                "shape_type": "rectangle",
                "points": [corners(box)[2:], box[:2]],
                "score": (score or [None])[0],
            }
            for _, label, box, *score in data.rows(scored, stem)
        ]
        document = {"shapes": shapes, "imagePath": f"..\\{stem}.png", "imageWidth": width, "imageHeight": height}
        write(folder / f"{stem}.json", json.dumps(document))
    return folder, {}


def data_frame(data, scored, folder):
    rows = [
        [stem, *data.sizes[stem], NAMES[label], *corners(box), *score] for stem, label, box, *score in data.rows(scored)
    ]
    rows += [[stem, *size, *[None] * (5 + scored)] for stem, size in data.sizes.items() if not data.rows(scored, stem)]
    columns = [" File Name", "width", "height", "Class", "X_min", "Y_min", "X_max", "Y_max", *["Confidence"] * scored]
    return pd.DataFrame(rows, columns=columns), {}


def table_file(name, save):
    def writer(data, scored, folder):
        folder.mkdir()
        save(data_frame(data, scored, folder)[0], folder / name)
        return folder / name, {}

    return writer


def open_images(data, scored, folder):
    folder.mkdir()
    with (folder / "boxes.csv").open("w", newline="", encoding="utf-8") as file:
        out = csv.writer(file)
        out.writerow(["ImageID", "LabelName", "Confidence", "XMin", "XMax", "YMin", "YMax", "IsGroupOf"])
        for stem, label, box, *score in data.rows(scored):
            left, top, right, bottom = fractions(corners(box), data.sizes[stem])
            out.writerow([stem, NAMES[label], *(score or [1]), left, right, top, bottom, 0])
    return folder / "boxes.csv", {} if scored else {"images": data.write_images(folder / "pictures")}


def european(table, path):
    write(
        path,
        "Boxes;;\r\n\r\n" + table.to_csv(sep=";", decimal=",", index=False, lineterminator="\r\n") + ";;\r\n",
        "utf-16",
    )


WRITERS = {
    **{
        writer.__name__: writer
        for writer in (
            coco,
            coco_utf16_gzip,
            pycocotools_object,
            yolo_folder,
            yolo_polygons,
            yolo_root,
            roboflow_yaml,
            darknet,
            text_with_names,
            voc,
            cvat,
            labelme,
            open_images,
            data_frame,
        )
    },
    "csv": table_file("boxes.csv", lambda table, path: table.to_csv(path, index=False)),
    "european_csv": table_file("boxes.csv", european),
    "tsv": table_file("boxes.tsv.gz", lambda table, path: table.to_csv(path, sep="\t", quoting=csv.QUOTE_NONNUMERIC)),
    "xlsx": table_file("boxes.xlsx", lambda table, path: table.to_excel(path, index=False, startrow=2)),
    "parquet": table_file("boxes.parquet", lambda table, path: table.to_parquet(path)),
}
