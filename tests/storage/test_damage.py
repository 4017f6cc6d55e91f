"""A saved file is checked as it is loaded."""

import contextlib
import json
import pickle
import random
import zipfile

import numpy as np
import pytest
from saved_cases import archive_of, arrays_in, parts_of
from scenes import random_scene, with_masks

import detecteval
from detecteval import InputError
from detecteval.data import limits


@pytest.fixture
def saved(tmp_path):
    result = detecteval.evaluate(*with_masks(*random_scene(1, images=3)), iou_type="segm")
    return result.save(tmp_path / "a.detecteval")


def rewritten(path, parts, compression=zipfile.ZIP_STORED):
    """With right checksums, as no accident leaves it."""
    other = path.with_name("other.detecteval")
    other.write_bytes(archive_of(parts, compression))
    return other


def test_a_cut_or_changed_file_is_refused_or_reads_the_same(saved):
    content = saved.read_bytes()
    rng = random.Random(0)
    for length in (0, 1, *rng.sample(range(len(content)), 20), len(content) - 1):
        saved.write_bytes(content[:length])
        with pytest.raises(InputError, match=r"a.detecteval: this is damaged"):
            detecteval.load(saved)
    refused = 0
    for place in rng.sample(range(len(content)), 150):
        saved.write_bytes(content[:place] + bytes([content[place] ^ 16]) + content[place + 1 :])
        try:
            assert detecteval.load(saved)._as_bytes() == content
        except InputError:
            refused += 1
    assert refused > 130


def test_a_pickle_is_not_run(saved, tmp_path):
    class Writes:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    saved.write_bytes(pickle.dumps(Writes()))
    with pytest.raises(InputError, match="no saved result"):
        detecteval.load(saved)
    assert not (tmp_path / "ran").exists()


def test_a_newer_file_names_the_remedy(saved):
    head = json.dumps({"format": 2, "holds": "result", "version": "9.0"})
    with pytest.raises(InputError, match=r"newer detecteval \(9.0\).*Upgrade"):
        detecteval.load(rewritten(saved, parts_of(saved) | {"detecteval.json": head}))


def test_an_oversized_file_is_refused(saved):
    swollen = parts_of(saved) | {"arrays.bin": bytes(limits.UNPACKED_ALWAYS_ALLOWED + 1)}
    with pytest.raises(InputError, match=r"would unpack to .* the limit is"):
        detecteval.load(rewritten(saved, swollen, zipfile.ZIP_DEFLATED))
    with saved.open("r+b") as file:
        file.truncate(limits.SAVED_BYTES + 1)  # it takes no room
    with pytest.raises(InputError, match="the limit is"):
        detecteval.load(saved)
    saved.unlink()


@pytest.mark.parametrize("value", [-2, 2**31 - 1])
def test_no_index_leads_out_of_its_array(saved, value):
    parts = parts_of(saved)
    contents = json.loads(parts["contents.json"])
    matches = contents["evaluate"]["matched"]["matches"]
    del matches["object_ids"], matches["ranking"]["rank"]  # they are no indices
    indices = [(dtype, start) for dtype, shape, start in arrays_in(contents) if dtype in ("<i4", "<i8") and all(shape)]
    assert len(indices) > 10
    for dtype, start in indices:
        arrays = bytearray(parts["arrays.bin"])
        np.frombuffer(arrays, dtype, 1, start)[0] = value
        with pytest.raises(InputError, match="damaged"):
            detecteval.load(rewritten(saved, parts | {"arrays.bin": arrays}))


def test_a_column_of_another_length_is_refused(saved):
    parts = parts_of(saved)
    contents = json.loads(parts["contents.json"])
    for _, shape, _ in arrays_in(contents):
        if len(shape) == 1 and shape[0] > 1000:
            continue  # the codes of masks may have a rest
        shape[0] += 1
        with pytest.raises(InputError, match="damaged"):
            detecteval.load(rewritten(saved, parts | {"contents.json": json.dumps(contents)}))
        shape[0] -= 1


def test_a_failed_save_leaves_the_earlier_file(saved, monkeypatch):
    before = saved.read_bytes()
    monkeypatch.setattr(limits, "SAVED_BYTES", 10)
    with contextlib.suppress(InputError):
        detecteval.counts(tp=1, fp=1, fn=1, tn=1).save(saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]
