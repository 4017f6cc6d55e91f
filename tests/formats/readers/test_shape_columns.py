"""Points, solid boxes and oriented boxes in tables. All data is constructed."""

import json
import math

import pandas as pd
import pytest
from writers import write

import detecteval
from detecteval import InputError

pytestmark = pytest.mark.filterwarnings("ignore::detecteval.InputWarning")

POINT = {"iou_type": "point", "within": 0.01}
BY_RADIUS = {"iou_type": "point", "within": "radius"}
SOLID = {"iou_type": "box3d", "iou": 0.999}
TURNED = {"iou_type": "obb", "iou": 0.999}
FLAT_POINT = "image,x,y,score\na,25,40,0.9"
SOLID_POINT = "image,x,y,z,score\na,25,40,8,0.9"
SOLID_BOX = "image,xmin,ymin,zmin,xmax,ymax,zmax,score\na,10,20,5,40,60,11,0.9"
# A box of 50 by 25 about (100, 100), turned so that its long side runs along (4, 3).
CORNERS = "87.5,75,127.5,105,112.5,125,72.5,95"
RADIANS = math.atan2(3, 4)
DEGREES = math.degrees(RADIANS)
TURNED_BOX = f"image,x1,y1,x2,y2,x3,y3,x4,y4,score\na,{CORNERS},0.9"


@pytest.fixture
def evaluated(tmp_path):
    def run(truth, predictions, **options):
        files = [write(tmp_path / name, text + "\n") for name, text in (("t.csv", truth), ("p.csv", predictions))]
        return detecteval.evaluate(*files, **options).to_dict()

    return run


def codes(result):
    return [warning["code"] for warning in result["warnings"]]


SPELLINGS = [
    *(
        (header, cells, FLAT_POINT, POINT)
        for header, cells in [
            ("x,y", "25,40"),
            ("cx,cy", "25,40"),
            ("center_x,center_y", "25,40"),
            ("X (px),Y (px)", "25,40"),
            ("x,y,diameter", "25,40,<3"),
            ("x,y,w,h", "10,20,30,40"),
            ("cx,cy,w,h,angle", "25,40,30,40,0.3"),
            ("x1,y1,x2,y2,x3,y3,x4,y4", "25,30,35,40,25,50,15,40"),
            ("xmin,ymin,xmax,ymax,centroid_x,centroid_y", "0,0,90,90,25,40"),
            ("bbox", '"[10, 20, 30, 40]"'),
            ("obb", '"[25, 40, 30, 4, 0.5]"'),
        ]
    ),
    *(
        (header, cells, SOLID_POINT, POINT)
        for header, cells in [
            ("x,y,z", "25,40,8"),
            ("coordZ,coordY,coordX", "8,40,25"),
            ("x_mm,y_mm,z_mm", "25,40,8"),
            ("cx,cy,cz", "25,40,8"),
            ("x,y,z,w,h,d", "10,20,5,30,40,6"),
            ("xmin,ymin,zmin,xmax,ymax,zmax", "10,20,5,40,60,11"),
            ("gt_x,gt_y,gt_z,x,y,z", "25,40,8,1,2,3"),
        ]
    ),
    *(
        (header, cells, SOLID_BOX, SOLID)
        for header, cells in [
            ("xmin,xmax,ymin,ymax,zmin,zmax", "10,40,20,60,5,11"),
            ("x1,y1,z1,x2,y2,z2", "10,20,5,40,60,11"),
            ("x0,y0,z0,x1,y1,z1", "10,20,5,40,60,11"),
            ("x,y,z,w,h,d", "10,20,5,30,40,6"),
            ("x,y,z,width,height,depth", "10,20,5,30,40,6"),
            ("cx,cy,z,w,h,d", "25,40,8,30,40,6"),
            ("cx,cy,cz,w,h,d", "25,40,8,30,40,6"),
            ("x_min_mm,y_min_mm,z_min_mm,x_max_mm,y_max_mm,z_max_mm", "10,20,5,40,60,11"),
            ("bbox,zmin,zmax", '"[10, 20, 30, 40]",5,11'),
        ]
    ),
    *(
        (header, cells, TURNED_BOX, TURNED)
        for header, cells in [
            ("x1,y1,x2,y2,x3,y3,x4,y4", CORNERS),
            ("x0,y0,x1,y1,x2,y2,x3,y3", CORNERS),
            ("cx,cy,w,h,angle", f"100,100,50,25,{RADIANS}"),
            ("cx,cy,w,h,rotation", f"100,100,50,25,{DEGREES}"),
            ("cx,cy,w,h,Angle (deg)", f"100,100,50,25,{DEGREES}"),
            ("cx,cy,w,h,theta_rad", f"100,100,50,25,{RADIANS + 2 * math.pi}"),
            ("xtl,ytl,xbr,ybr,degrees", f"75,87.5,125,112.5,{DEGREES}"),
            ("obb", f'"[100, 100, 50, 25, {RADIANS}]"'),
            ("bbox", f'"[100, 100, 50, 25, {RADIANS}]"'),
            ("rbox", f'"[[100, 100, 50, 25, {RADIANS}]]"'),
            ("boxes", f'"[[{CORNERS}]]"'),
            ("bbox,poly", f'"[1, 2, 3, 4]","[{CORNERS}]"'),
            ("points", '"[[87.5, 75], [127.5, 105], [112.5, 125], [72.5, 95]]"'),
        ]
    ),
]


@pytest.mark.parametrize(("header", "cells", "predictions", "options"), SPELLINGS, ids=[row[0] for row in SPELLINGS])
def test_every_spelling_gives_the_same_shape_and_a_blank_row_an_empty_image(
    evaluated, header, cells, predictions, options
):
    result = evaluated(f"image,{header}\na,{cells}\nb,{',' * header.count(',')}", predictions, **options)
    assert result["summary"]["AP"] == pytest.approx(1)
    assert result["data"] == {"images": 2, "objects": 1, "predictions": 1}
    assert codes(result) == []


@pytest.mark.parametrize(
    ("columns", "cells", "predictions", "options"),
    [
        ("x,y", "25,40", FLAT_POINT, POINT),
        ("z,y,x,diameter", "8,40,26,2.1", SOLID_POINT, BY_RADIUS),
        ("cx,cy,cz,w,h,d", "25,40,8,30,40,6", SOLID_BOX, SOLID),
        ("x1,y1,z1,x2,y2,z2", "10,20,5,40,60,11", SOLID_BOX, SOLID),
        ("corners", CORNERS, TURNED_BOX, TURNED),
        ("x0,y0,x1,y1,x2,y2,x3,y3", CORNERS, TURNED_BOX, TURNED),
        ("cx,cy,w,h,angle_deg", f"100,100,50,25,{DEGREES}", TURNED_BOX, TURNED),
    ],
)
@pytest.mark.parametrize("form", ["bare", "spaces", "other titles", "file per image"])
def test_named_columns(tmp_path, form, columns, cells, predictions, options):
    titles = ",".join("ABCDEFGHI"[: cells.count(",") + 2])
    texts = {"bare": f"a,{cells}", "spaces": f"a {cells.replace(',', ' ')}", "other titles": f"{titles}\na,{cells}"}
    if form in texts:
        truth = write(tmp_path / "truth.txt", texts[form] + "\n")
        columns = "image," + columns
    else:
        truth = write(tmp_path / "labels" / "a.txt", cells.replace(",", " ") + "\n").parent
    result = detecteval.evaluate(truth, write(tmp_path / "p.csv", predictions), truth_columns=columns, **options)
    assert result.summary["AP"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("x,y,r", "25,43,{r}"),
        ("x,y,radius", "25,43,{r}"),
        ("x,y,d", "25,43,{d}"),
        ("x,y,w,h,diameter", "20,42,10,2,{d}"),
    ],
)
def test_a_hit_lies_strictly_inside_the_radius(evaluated, header, cells):
    for radius, expected in ((3, 0), (3.01, 1)):
        result = evaluated(f"image,{header}\na,{cells.format(r=radius, d=2 * radius)}", FLAT_POINT, **BY_RADIUS)
        assert result["summary"]["AP"] == pytest.approx(expected)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet", None])
def test_luna16s_columns_in_any_table_and_strata_by_the_diameter(tmp_path, suffix):
    scan = "1.3.6.1.4.1.14519.5.2.1.6279.6001.100225287222365663678666836860"
    where = {"seriesuid": [scan, scan], "coordX": [-128.5, 10], "coordY": [-175.5, 20], "coordZ": [-298.5, 30]}
    sides = [pd.DataFrame(where | {"diameter_mm": [5.5, 8]}), pd.DataFrame(where | {"probability": [0.9, 0.1]})]
    if suffix:
        paths = [tmp_path / f"{name}{suffix}" for name in ("annotations", "marks")]
        for frame, path in zip(sides, paths, strict=True):
            getattr(frame, {".csv": "to_csv", ".xlsx": "to_excel", ".parquet": "to_parquet"}[suffix])(path, index=False)
        sides = paths
    options = {"images": [scan, scan[:-1] + "1"], "strata": "diameter_mm:6", "threshold": 0.5}
    result = detecteval.evaluate(*sides, protocol="luna16", **options).to_dict()
    assert result["data"] == {"images": 2, "objects": 2, "predictions": 2}
    assert [(part["objects"], part["found"]) for part in result["strata"]["diameter_mm"].values()] == [(1, 1), (1, 0)]


@pytest.mark.parametrize(
    ("truth", "predictions", "options", "words"),
    [
        ("image,x,y\na,1,2", FLAT_POINT, {}, "iou_type='point'.*within"),
        ("image,x,y\na,1,2", FLAT_POINT, {"truth_columns": "image,x,y"}, "iou_type='point'.*within"),
        ("image,x,y\na,1,2", FLAT_POINT, BY_RADIUS, "line 2: the radius is missing"),
        ("image,x,y,r\na,1,2,3\na,4,5,", FLAT_POINT, BY_RADIUS, "line 3: the radius is missing"),
        ("image,x,y,r\na,1,2,-1", FLAT_POINT, BY_RADIUS, "the radius is negative"),
        ("image,x,y\na,1,2", SOLID_POINT, POINT, "t.csv, line 2: the point has no z"),
        ("image,x,y,z\na,1,2,3", FLAT_POINT, POINT, "p.csv, line 2: the point has no z"),
        ("image,x,y,z\na,1,2,3\na,1,2,", SOLID_POINT, POINT, "line 3: the point .* holds a blank"),
        ("image,x,y\na,1,2\na,,", FLAT_POINT, POINT, "line 3: the coordinates are blank"),
        ("image,coordX,coordY\na,1,2\na,1,two", FLAT_POINT, POINT, "line 3: coordY is 'two'"),
        ("image,x_px,y_px,diameter_mm\na,1,2,3", FLAT_POINT, BY_RADIUS, "different units"),
        ("image,x_px,y_px,x_mm,y_mm\na,1,2,3,4", FLAT_POINT, POINT, "the same measure"),
        ("image,x,y,width,height" + "\na,1,2,640,480" * 4, FLAT_POINT, POINT, "of the image or of a box"),
        ("image,x,y,w,h,z\na,1,2,3,4,5", SOLID_BOX, SOLID, "xmin, ymin, zmin, xmax, ymax, zmax"),
        ("image,x,y,z,w,h,d\na,1,2,3,4,5,-6", SOLID_BOX, SOLID, "negative side"),
        ("image,x1,y1,x2,y2,x3,y3\na,0,0,9,0,9,9", TURNED_BOX, TURNED, "4 corners, not 3"),
        ("image,x1,y1,x2,y2,x3,y3,x4,y4\na,0,0,9,9,9,0,0,9", TURNED_BOX, TURNED, "crosses itself"),
        ("image,obb\na,1 2 3 4 0.5\na,1 2 3 4 0.4\na,1 2 3", TURNED_BOX, TURNED, "line 4: .* Give 5 numbers"),
        ('image,boxes\na,"[[50, 50, 30, 40, 0.5]]"', TURNED_BOX, TURNED, "as in image,cx,cy,w,h,angle or"),
        (SOLID_BOX, SOLID_BOX, SOLID | {"box_format": "xywh"}, "box_format.* is for boxes of four numbers"),
        (FLAT_POINT, FLAT_POINT, POINT | {"truth_box_format": "yxyx"}, "truth_box_format.* is for boxes of four"),
        (TURNED_BOX, TURNED_BOX, TURNED | {"pred_frame": "scale:0.5"}, "pred_frame.* moves boxes"),
    ],
)
def test_refusals(evaluated, truth, predictions, options, words):
    with pytest.raises(InputError, match=words):
        evaluated(truth, predictions, **options)


def test_records_that_have_no_plain_box_refuse_its_layout_too():
    record = {"image": "a", "label": "ship", "obb": [100, 100, 50, 25, 0.5], "score": 0.9}
    with pytest.raises(InputError, match="is for boxes of four numbers"):
        detecteval.evaluate([record], [record], iou_type="obb", box_format="yxyx")


def test_results_in_a_file_refuse_a_layout_that_none_of_them_needs(tmp_path):
    record = {"id": 1, "image_id": 1, "category_id": 1, "bbox": [1, 2, 3, 4], "obb": [9, 9, 5, 2, 0.5], "score": 0.9}
    truth = {"images": [{"id": 1}], "categories": [{"id": 1, "name": "ship"}], "annotations": [record]}
    with pytest.raises(InputError, match="is for boxes of four numbers"):
        detecteval.evaluate(truth, write(tmp_path / "p.json", json.dumps([record])), iou_type="obb", box_format="xyxy")


def test_the_options_of_boxes_serve_a_side_that_has_only_boxes(evaluated):
    halved = "image,x,y,w,h,score\na,5,10,20,30,0.9"
    result = evaluated("image,x,y\na,25,40", halved, box_format="xyxy", pred_frame="scale:0.5", **POINT)
    assert result["summary"]["AP"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("header", "rows", "options", "expected"),
    [
        ("z,d,slice", ["1,2,1", "5,2,5"], SOLID, []),
        ("z,d,slice", ["1,2,1", "5,2,5"], POINT, []),
        ("z,d,angle_deg", ["1,2,10", "5,2,20"], SOLID, ["turned-boxes"]),
        ("z,d,angle_deg", ["1,2,10", "5,2,20"], TURNED, ["solid-boxes"]),
        ("z,d,angle_deg", ["1,2,10", "5,2,20"], {}, ["turned-boxes", "solid-boxes"]),
        ("angle", ["2", "-3"], TURNED, ["columns-ambiguous"]),
        ("angle", ["4.2", "-3.7"], TURNED, ["columns-ambiguous"]),
        ("angle", ["2", "-30"], TURNED, []),
        ("angle", ["0", "0"], TURNED, []),
    ],
)
def test_only_what_is_not_read_or_is_in_doubt_is_warned_of(evaluated, header, rows, options, expected):
    def table(title, cell):
        lines = [f"a,{50 * number},50,20,10,{row}{cell}" for number, row in enumerate(rows, 1)]
        return "\n".join([f"image,cx,cy,w,h,{header}{title}", *lines])

    result = evaluated(table("", ""), table(",score", ",0.5"), **options)
    assert set(codes(result)) - {"one-label", "scores-all-equal"} == set(expected)
