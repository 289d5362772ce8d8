"""Schemathesis against a running service. It loads this file too, for the hook."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import schemathesis

from tests.pictures import encoded, scene

PICTURE = encoded(scene(96, 96))
CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_headers_conformance,response_schema_conformance"
)


@schemathesis.hook
def map_case(context, case):
    """Random bytes stop at the decoder, so half of the raw bodies become a picture."""
    if case.media_type == "application/octet-stream" and len(repr(case.query)) % 2:
        case.body = PICTURE
    return case


def check_conformance(service, examples):
    command = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        f"http://127.0.0.1:{service.port}/openapi.json",
        f"--checks={CHECKS}",
        f"--max-examples={examples}",
        "--phases=coverage,fuzzing",
        "--seed=0",
        "--suppress-health-check=filter_too_much",  # It drops many of its own path parameters.
        "--generation-database=none",
    ]
    hooks = {"SCHEMATHESIS_HOOKS": __name__, "PYTHONPATH": str(Path(__file__).parents[2])}
    with tempfile.TemporaryDirectory() as scratch:
        return subprocess.run(
            command, cwd=scratch, env=os.environ | hooks, capture_output=True, text=True
        )
