"""The report's page on the `coco` workload: its size, and its speed in Chromium. Without image files, and with them."""

import io
import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from chromium import launch_chromium
from PIL import Image
from playwright.sync_api import Browser, sync_playwright
from timing import DETECTEVAL, box_workload, inputs_in, print_header, print_row

VIEWS = ("overview", "class", "images")
OPENINGS = 5
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
DRAG = f"""async () => {{
    const slider = document.querySelector(".slider input");
    slider.scrollIntoView();
    const times = [];
    for (let stop = 5; stop < 95; stop += 3) {{
        const start = performance.now();
        slider.value = stop;
        slider.dispatchEvent(new Event("input"));
        times.push(await {PAINTED} - start);
    }}
    return times;
}}"""


def write_photographs(truth: Path, folder: Path) -> None:
    """Every image is the same noise of several scales, which JPEG packs about as well as a photograph."""
    rng = np.random.default_rng(0)
    size = (1920, 1440)
    layers = [Image.fromarray(rng.integers(0, 256, (side, side, 3), np.uint8)).resize(size) for side in (8, 60, 400)]
    jpeg = io.BytesIO()
    Image.fromarray(np.mean(layers, axis=0).astype(np.uint8)).save(jpeg, "JPEG", quality=90)
    folder.mkdir()
    first, *others = (folder / image["file_name"] for image in json.loads(truth.read_text())["images"])
    first.write_bytes(jpeg.getvalue())
    for path in others:
        os.link(first, path)


def opening_and_steps(browser: Browser, page_file: Path, view: str) -> tuple[float, float]:
    """Median milliseconds until the view is painted, and for one step of the slider."""
    openings, steps = [], []
    for _ in range(OPENINGS):
        page = browser.new_page(viewport={"width": 1360, "height": 900})
        page.goto(f"{page_file.as_uri()}#{view}")
        page.wait_for_selector("body.scripted")
        openings.append(page.evaluate(PAINTED))
        steps += page.evaluate(DRAG)
        page.close()
    return statistics.median(openings), statistics.median(steps)


def main() -> None:
    truth, predictions = inputs_in(box_workload("coco"))
    print_header("Image files", "Page", "Embedded", *(f"{view.capitalize()}: opens, a step" for view in VIEWS))
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        images, page_file = Path(scratch, "images"), Path(scratch, "report", "index.html")
        write_photographs(truth, images)
        for title, options in (("None", []), ("5,000 of 1,920 × 1,440", ["--images", images])):
            report = ["--report", page_file.parent, "--figures", "none", *options]
            subprocess.run([DETECTEVAL, "evaluate", truth, predictions, *report], check=True, capture_output=True)
            times = [opening_and_steps(browser, page_file, view) for view in VIEWS]
            size = f"{page_file.stat().st_size / 1e6:.1f} MB"
            embedded = page_file.read_text("utf-8").count("data:image/jpeg")
            print_row(title, size, embedded, *(f"{opening / 1000:.1f} s, {step:.0f} ms" for opening, step in times))


if __name__ == "__main__":
    main()
