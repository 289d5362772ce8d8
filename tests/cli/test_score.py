import json
import subprocess
import sys

import numpy as np

from tests.media import samples
from tests.pictures import blurred, decoded, saved, scene

SHARP = scene()


def test_a_folder_gives_what_the_service_gives_and_a_bad_file_fails_alone(cli, client, tmp_path):
    good = saved(SHARP, tmp_path / "in/b/good.png")
    (tmp_path / "in/a.jpg").write_bytes(b"\xff\xd8\xff")
    (tmp_path / "in/Thumbs.db").write_bytes(b"stray")
    result = cli("score", tmp_path / "in", "--json", status=1)
    bad, scored = map(json.loads, result.stdout.splitlines())
    assert bad["error"]["code"] == "damaged-file"
    assert "a.jpg" in result.stderr
    assert (
        scored == {"file": str(good)} | client.post("/v1/score", content=good.read_bytes()).json()
    )


def test_a_video_is_scored_by_frame_and_its_best_frame_is_saved(cli, tmp_path):
    clip = tmp_path / "clip.mp4"
    clip.write_bytes(samples.video([blurred(SHARP, sigma) for sigma in (4, 0, 4)]))
    table = cli("score", clip, "--measures", "crete", "--save-best", tmp_path / "best").stdout
    header, *rows, ending, stretch = table.splitlines()
    assert "crete" in header
    assert ["blurry" in row for row in rows] == [True, False, True]
    assert stretch == "  unusable: 0.0 to 0.1 s, frames 0 to 2 (defocus)"
    assert ending.endswith("not usable (defocus); 1 of 3 frames usable; best: 1")
    best = decoded((tmp_path / "best/clip/frame-000001.png").read_bytes())
    assert np.abs(best.astype(int) - SHARP).mean() < 8


def test_a_mistake_gets_one_line(cli, tmp_path):
    picture = saved(SHARP, tmp_path / "a.png")
    (line,) = cli("score", picture, "--max-blur", "-1", status=1).stderr.splitlines()
    assert "--max-blur" in line
    (line,) = cli("score", picture, status=1, max_blur="much").stderr.splitlines()
    assert "EVENBLUR_MAX_BLUR" in line
    (line,) = cli("score", tmp_path / "missing.png", status=2).stderr.splitlines()
    assert "missing.png" in line


def test_help_loads_no_pixel_library():
    code = "import sys, evenblur.cli.main as m; m.build()"
    code += "; print({'numpy', 'cv2'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
