import os
import subprocess

from tests.service import EVENBLUR


def test_help_is_printed_to_a_pipe_that_lacks_its_letters():
    narrow = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert b"--name" in subprocess.check_output([EVENBLUR, "train", "sigma", "--help"], env=narrow)
