"""The Python API."""

import doctest
import inspect
import io
import multiprocessing
import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pydicom
import pytest
from PIL import Image

import evenblur
from evenblur import errors, functions
from evenblur.operations import options
from evenblur.settings import settings
from evenblur.store.registry import SHIPPED
from tests.media import samples
from tests.pictures import blurred, decoded, encoded, grey, saved, scene

SHARP = scene()
HALF_BLURRED = np.hstack([SHARP[:, :160], blurred(SHARP, 6)[:, 160:]])
OPAQUE = np.dstack([SHARP, np.full(SHARP.shape[:2], 255, np.uint8)])
OPTIONS = {
    "score": options.ScoreOptions,
    "equalize": options.EqualizeOptions,
    "mask": options.MaskOptions,
    "classify": options.ClassifyOptions,
    "features": options.FeatureOptions,
    "frames": options.FramesOptions,
}


def run_python(code, *arguments):
    """Run code in a host process of its own, without the variables that the tests set."""
    ours = ("_NUM_THREADS", "_THREADS_NUM", "_TELEMETRY")
    variables = {name: value for name, value in os.environ.items() if not name.endswith(ours)}
    command = [sys.executable, "-c", code, *map(str, arguments)]
    root = Path(__file__).parents[1]
    done = subprocess.run(
        command, env=variables, cwd=root, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize("name", OPTIONS)
def test_a_function_takes_and_documents_the_options_of_its_route(name):
    function, fields = getattr(evenblur, name), OPTIONS[name].model_fields
    _, *keywords = inspect.signature(function).parameters.values()
    assert {each.name for each in keywords} - {"frame"} == set(fields)
    for each in keywords:
        assert each.name in function.__doc__
        assert each.name == "frame" or each.default in (None, fields[each.name].default)


def test_the_docstrings_examples_hold():
    results = doctest.testmod(functions, extraglobs={"evenblur": evenblur})
    assert results.attempted > results.failed == 0


def test_every_public_name_is_there():
    assert {getattr(evenblur, name).__name__ for name in evenblur.__all__} == set(evenblur.__all__)
    assert not hasattr(evenblur, "scroe")


@pytest.mark.parametrize("suffix", [".png", ".jpg"])
def test_the_answers_are_the_services(client, suffix):
    file = encoded(HALF_BLURRED, suffix)

    def reply(route):
        return client.post(f"/v1/{route}", content=file)

    assert evenblur.score(file, max_blur=2).model_dump() == reply("score?max_blur=2").json()
    # The last digits of a sum may differ between two compilations of a kernel.
    probabilities = reply("classify").json()["probabilities"]
    assert evenblur.classify(file).probabilities == pytest.approx(probabilities, abs=1e-4)
    vector = reply("features").json()["vector"]
    assert evenblur.features(file).vector == pytest.approx(vector, abs=1e-4)
    equalized, sent = evenblur.equalize(file, format="png"), reply("equalize")
    assert (equalized.encoded, str(equalized.after)) == (sent.content, sent.headers["X-Blur-After"])
    assert np.array_equal(equalized.image, decoded(sent.content))
    found = evenblur.mask(file, output="overlay")
    assert np.array_equal(found.mask, decoded(reply("mask").content) == 255)
    assert np.array_equal(found.image, decoded(reply("mask?output=overlay").content))
    levels = decoded(reply("mask?output=probability").content)
    assert np.allclose(found.probability, levels / 255)
    regions = [region.model_dump(mode="json") for region in found.regions]
    assert regions == reply("mask?output=regions").json()["regions"]


def test_every_kind_of_input_gives_one_score(tmp_path):
    path, expected = saved(SHARP, tmp_path / "a.png"), evenblur.score(SHARP)
    file = path.read_bytes()
    strided = np.asfortranarray(SHARP)
    strided.flags.writeable = False
    with Image.open(path) as opened:
        for image in path, str(path), file, bytearray(file), opened, OPAQUE, strided:
            assert evenblur.score(image) == expected
    deep = SHARP.astype(np.uint16)
    floats = SHARP / 255
    for image in (
        *(deep * 257, deep * 4, (deep * 257).astype(">u2")),
        *(floats, floats.astype(np.float32), floats.astype(np.float16)),
        *(grey(SHARP), grey(SHARP)[..., None], Image.fromarray(grey(deep * 257))),
        Image.fromarray(grey(floats.astype(np.float32))),
    ):
        result = evenblur.score(image)
        assert result.usable
        assert result.measures["contrast"] == pytest.approx(expected.measures["contrast"], rel=0.02)


def test_a_pil_image_is_turned_upright_as_its_file_is():
    file, exif = io.BytesIO(), Image.Exif()
    exif[274] = 6
    Image.fromarray(SHARP).save(file, "JPEG", exif=exif)
    assert evenblur.mask(Image.open(file)).mask.shape == (320, 240)


@pytest.mark.parametrize(
    "array",
    [
        SHARP,
        OPAQUE,
        grey(SHARP)[..., None],
        SHARP.astype(np.uint16) * 4,
        SHARP.astype(np.uint16) * 257,
        SHARP / 255,
        (OPAQUE / 255).astype(np.float32),
        blurred(SHARP, 8),
    ],
)
def test_an_equalized_array_is_a_new_one_like_the_input(array):
    original = array.copy()
    result = evenblur.equalize(array, profile="light")
    assert (result.image.shape, result.image.dtype) == (array.shape, array.dtype)
    assert result.image.mean() == pytest.approx(array.mean(), rel=0.01)
    assert np.array_equal(result.image, array) == (result.status != "equalized")
    assert np.array_equal(array, original)
    assert not np.shares_memory(result.image, array)


def test_frames_come_one_by_one_and_then_the_summary():
    clip = samples.video([blurred(SHARP, sigma) for sigma in (5, 5, 0, 0, 5)])
    scores = evenblur.frames(clip, every=2)
    assert [(each.frame, each.usable) for each in scores] == [(0, False), (2, True), (4, False)]
    assert [best.frame for best in scores.summary.best] == [2]
    assert evenblur.frames(clip).summary.scored == evenblur.score(clip).frames == 5
    assert evenblur.score(clip, frame=np.int64(2)).usable
    assert [each.usable for each in evenblur.frames(SHARP)] == [True]
    with evenblur.frames(clip) as scores:
        next(scores)
    with pytest.raises(evenblur.EvenblurError, match="no summary"):
        _ = scores.summary


@pytest.mark.parametrize(
    ("image", "keywords", "error", "words"),
    [
        ("missing.png", {}, errors.NoFileError, "missing.png"),
        (b"", {}, errors.NoFileError, "empty"),
        (b"hello", {}, errors.UnsupportedFormatError, "no format"),
        (encoded(SHARP)[:999], {}, errors.DamagedFileError, "cut short"),
        ([[1, 2]], {}, errors.BadParameterError, "list"),
        (SHARP.transpose(2, 0, 1), {}, errors.BadParameterError, "shape"),
        (SHARP[:0], {}, errors.BadParameterError, "shape"),
        (SHARP.astype(int), {}, errors.BadParameterError, "int64"),
        (SHARP.astype(float), {}, errors.BadParameterError, "0 to 1"),
        (np.full((9, 9), np.nan), {}, errors.BadParameterError, "nan"),
        (SHARP, {"version": 0}, errors.BadParameterError, "version"),
        (SHARP, {"frame": 1}, errors.BadParameterError, "no frame 1"),
        (SHARP, {"frame": 0.5}, errors.BadParameterError, "integer"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_raises_our_error(image, keywords, error, words):
    for name in "score", "equalize", "mask", "classify", "features":
        with pytest.raises(evenblur.EvenblurError, match=words) as raised:
            getattr(evenblur, name)(image, **keywords)
        assert type(pickle.loads(pickle.dumps(raised.value))) is error


def test_a_cut_pil_image_is_a_damaged_file():
    with pytest.raises(errors.DamagedFileError):
        evenblur.score(Image.open(io.BytesIO(encoded(SHARP)[:999])))


def test_a_model_that_was_trained_since_the_first_call_is_found():
    with pytest.raises(errors.UnknownModelError, match="medium"):
        evenblur.equalize(SHARP, profile="later")
    folder = settings().models_dir / "profile/later"
    shutil.copytree(SHIPPED / "profile/crete-strong", folder)
    try:
        assert evenblur.equalize(SHARP, profile="later").status == "equalized"
    finally:
        shutil.rmtree(folder)
        functions._library.cache_clear()


def every_result(image):
    names = "score", "classify", "features", "equalize", "mask"
    return [*(getattr(evenblur, name)(image) for name in names), *evenblur.frames(image)]


def comparable(results):
    *plain, equalized, found, frame = results
    arrays = equalized.image, found.mask, found.probability
    return *plain, *(array.tobytes() for array in arrays), found.regions, frame


def work_in_parallel():
    """The picture is large enough to start OpenCV's own threads before the fork."""
    picture = np.tile(HALF_BLURRED, (3, 3, 1))
    with ThreadPoolExecutor(3) as threads:  # These are the process's first calls.
        results = list(threads.map(every_result, [picture] * 3))
    for method in {"fork", "spawn"} & set(multiprocessing.get_all_start_methods()):
        with multiprocessing.get_context(method).Pool(1) as pool:
            results += pool.map_async(every_result, [picture] * 3).get(timeout=500)
    assert all(comparable(each) == comparable(results[0]) for each in results)


def test_threads_and_forked_and_spawned_workers_give_the_same_results():
    run_python("from tests.test_functions import work_in_parallel as work; work()")


IMPORT_EVERYTHING = """
import sys
import evenblur
assert "numpy" not in sys.modules

import av, cv2, imagecodecs, numba, pydicom, scipy.linalg, tifffile
import logging, os, warnings
from PIL import Image

def state():
    logger = logging.getLogger("pydicom")
    logs = logger.propagate, [*logger.handlers, *logger.filters, *logging.root.handlers]
    return dict(os.environ), cv2.getNumThreads(), Image.MAX_IMAGE_PIXELS, logs, [*warnings.filters]

def watch(event, arguments):
    assert not (event == "ctypes.dlsym" and arguments[1] == "mallopt")

before = state()
sys.addaudithook(watch)
from evenblur import *
assert state() == before
assert "onnxruntime" not in sys.modules

score(sys.argv[1])
assert state()[:3] == (before[0] | {"ORT_DISABLE_TELEMETRY": "1"}, *before[1:3])
"""


def test_importing_changes_nothing_and_a_call_turns_telemetry_off(tmp_path):
    run_python(IMPORT_EVERYTHING, saved(SHARP, tmp_path / "a.gif"))


READ_AN_ODD_FILE = """
import logging, sys
import evenblur, pydicom

logging.basicConfig(level=logging.WARNING)
evenblur.score(sys.argv[1])
print("the host's turn", file=sys.stderr)
pydicom.dcmread(sys.argv[1]).SOPInstanceUID
"""


def test_a_decoder_is_silent_for_evenblur_but_not_for_the_host(tmp_path):
    file = samples.dicom(SHARP)
    instance = pydicom.dcmread(io.BytesIO(file)).SOPInstanceUID.encode()
    (tmp_path / "odd.dcm").write_bytes(file.replace(instance, b"Doe^Jane".ljust(len(instance))))
    ours, hosts = run_python(READ_AN_ODD_FILE, tmp_path / "odd.dcm").stderr.split("the host's turn")
    assert not ours
    assert "UserWarning" in hosts
    assert "WARNING:pydicom" in hosts
