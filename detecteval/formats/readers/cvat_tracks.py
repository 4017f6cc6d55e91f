"""CVAT's XML for video, whose tracks are restated as the images that its XML for images would have."""

from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

from detecteval.data.problems import InputError

_MOST_FRAMES = 1_000_000


def frames_of_tracks(root: Element, path: Path) -> list[Element]:
    """Every frame, named as CVAT names it when it exports the pictures."""
    numbers = _frame_numbers(root, path)
    size = {side: root.findtext(f"meta//original_size/{side}", "") for side in ("width", "height")}
    frames = {number: Element("image", size, name=f"frame_{number:06d}") for number in numbers}
    for track in root.iterfind("track"):
        place = f"{path}, track {track.get('id')}"
        shapes = {_frame_of(shape, numbers, place): shape for shape in track if shape.tag != "attribute"}
        for number, shape in shapes.items():
            if shape.get("outside") == "1":
                continue
            if number + numbers.step not in shapes and number != numbers[-1]:
                raise _refusal(place, f"has no shape in frame {number + numbers.step}, and is not marked outside")
            SubElement(frames[number], shape.tag, track.attrib | shape.attrib).extend(shape)
    return list(frames.values())


def _frame_numbers(root: Element, path: Path) -> range:
    clips = [*root.iterfind("meta/task"), *root.iterfind("meta/job")]
    if len(clips) != 1 or root.find("image") is not None:
        raise _refusal(path, "has tracks, but is not the export of one video")
    clip = clips[0]
    try:
        count = int(clip.findtext("size", ""))
        start = int(clip.findtext("start_frame") or 0)
        step = int((clip.findtext("frame_filter") or "1").removeprefix("step="))
    except ValueError:
        raise _refusal(path, "has tracks, but does not say which frames the video has") from None
    if step < 1 or not 0 < count <= _MOST_FRAMES:
        raise _refusal(path, f"has {count:,} frames at a step of {step:,}; 1 to {_MOST_FRAMES:,} frames can be read")
    return range(start, start + count * step, step)


def _frame_of(shape: Element, numbers: range, place: str) -> int:
    frame = shape.get("frame", "")
    is_number = frame.isdecimal() and len(frame) < 20
    if not is_number or (int(frame) not in numbers and shape.get("outside") != "1"):
        raise _refusal(place, f"has a shape in frame {frame!r}, which the video lacks")
    return int(frame)


def _refusal(place: object, cause: str) -> InputError:
    return InputError(f"{place}: {cause}. Export the task as 'CVAT for images'.")
