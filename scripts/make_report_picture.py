"""Write docs/report.png: two views of the report on the waste example, for which this paints images.

Needs Playwright and Chromium.
"""

import io
import json
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
from benchmarks.chromium import launch_chromium
from PIL import Image, ImageDraw, ImageFilter
from playwright.sync_api import sync_playwright

import detecteval

ROOT = Path(__file__).resolve().parent.parent
COLOURS = {"plastic": (214, 226, 240), "glass": (96, 150, 116), "metal": (168, 172, 180), "paper": (206, 178, 132)}
VIEWS = {"overview": 595, "images?show=errors": 575}  # and the height of each
WIDTH = 1200


def paint_item(draw: ImageDraw.ImageDraw, name: str, box: list[float]) -> None:
    """A sheet, a can or a bottle that fills the box."""
    left, top, width, height = box

    def part(*shares: float) -> list[float]:
        return list(np.add([left, top] * (len(shares) // 2), np.multiply(shares, [width, height] * (len(shares) // 2))))

    colour = COLOURS[name]
    shade = tuple(int(0.75 * channel) for channel in colour)
    if name == "paper":
        draw.polygon(part(0.1, 0, 1, 0.15, 0.88, 1, 0, 0.85), colour)
        draw.polygon(part(1, 0.15, 0.88, 1, 0.6, 0.5), shade)
    elif name == "metal":
        draw.rounded_rectangle(part(0, 0, 1, 1), min(width, height) / 6, colour)
        draw.rectangle(part(0, 0.3, 1, 0.7), shade)
    else:
        draw.rectangle(part(0.35, 0, 0.65, 0.4), shade)
        draw.rounded_rectangle(part(0, 0.25, 1, 1), min(width, height) / 4, colour)


def paint_belts(truth: dict, folder: Path) -> None:
    folder.mkdir()
    rng = np.random.default_rng(0)
    names = {category["id"]: category["name"] for category in truth["categories"]}
    for image in truth["images"]:
        belt = rng.normal(58, 6, (image["height"], image["width"]))
        belt[:, ::80] = 30
        picture = Image.fromarray(belt.astype(np.uint8)).convert("RGB")
        for item in truth["annotations"]:
            if item["image_id"] == image["id"]:
                paint_item(ImageDraw.Draw(picture), names[item["category_id"]], item["bbox"])
        picture.filter(ImageFilter.GaussianBlur(1.2)).save(folder / image["file_name"])


def screenshots(page_file: Path) -> list[Image.Image]:
    shots = []
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        for address, height in VIEWS.items():
            page = browser.new_page(viewport={"width": WIDTH, "height": height})
            page.goto(f"{page_file.resolve().as_uri()}#{address}")
            page.wait_for_selector("body.scripted")
            page.wait_for_timeout(500)
            shots.append(Image.open(io.BytesIO(page.screenshot())))
    return shots


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        shutil.copytree(ROOT / "detecteval/examples/waste", "waste")
        paint_belts(json.loads(Path("waste/truth.json").read_text()), Path("waste/images"))
        result = detecteval.evaluate("waste/truth.json", "waste/checkpoints/epoch30.json", images="waste/images")
        shots = screenshots(result.report("report", figures="none", title="Waste sorting (constructed)"))
    gap = 10
    sheet = Image.new("RGB", (WIDTH, sum(shot.height + gap for shot in shots) - gap), "#8896a5")
    top = 0
    for shot in shots:
        sheet.paste(shot, (0, top))
        top += shot.height + gap
    sheet.save(ROOT / "docs/report.png", optimize=True)


if __name__ == "__main__":
    main()
