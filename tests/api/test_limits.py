import json
import resource
import signal
import socket
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import psutil
import pytest

from evenblur.api import footprints
from evenblur.settings import MIB
from tests.api.problems import assert_problem
from tests.api.sockets import await_metric, metric, unfinished
from tests.media import samples
from tests.media.reading import opened
from tests.pictures import encoded, scene
from tests.service import serving

PNG = encoded(scene(96, 96))
PLACES = 4


def flat(side):
    return encoded(np.full((side, side), 128, np.uint8))


@pytest.fixture(scope="module")
def _tight(tmp_path_factory):
    with serving(
        workers=1,
        queue_size=PLACES - 1,
        max_file_bytes=6 * MIB,
        max_video_bytes=20 * MIB,
        max_pixels=3000**2,
        max_batch_files=3,
        memory_bytes=32 * MIB,
        spool_bytes=8 * MIB,
        stall_seconds=3,
    ) as service:
        yield service


@pytest.fixture
def tight(_tight):
    """A service with low limits. Each test must leave all of them free again."""
    yield _tight
    for held in ("queue_requests", "memory_reserved_bytes", "spool_reserved_bytes"):
        await_metric(_tight, f"evenblur_{held}", 0)


def test_a_declared_size_is_refused_before_any_of_the_body(tight):
    with unfinished(tight, "/v1/score", 21 * MIB) as connection:
        assert connection.getresponse().status == 413


def test_the_size_limit_holds_for_chunks_and_parts(tight):
    chunked = tight.client.post("/v1/score", content=iter([bytes(MIB)] * 7))
    assert_problem(chunked, 413, "too-large")
    assert_problem(
        tight.client.post("/v1/score", files={"image": bytes(6 * MIB + 1)}), 413, "too-large"
    )


def test_a_client_that_sends_everything_first_still_reads_its_refusal(tight):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError) as refusal:
        opener.open(f"http://127.0.0.1:{tight.port}/v1/score", bytes(30 * MIB))
    with refusal.value as reply:
        assert json.load(reply)["code"] == "too-large"


def test_pixels_and_memory_are_limited(tight):
    assert_problem(tight.client.post("/v1/score", content=flat(3001)), 413, "too-large", "PIXELS")
    assert_problem(tight.client.post("/v1/score", content=flat(3000)), 413, "too-large", "MEMORY")


def test_large_pictures_take_turns_at_the_memory(tight):
    with ThreadPoolExecutor(3) as pool:
        replies = pool.map(
            lambda body: tight.client.post("/v1/score", content=body), [flat(1800)] * 3
        )
    assert [reply.json()["width"] for reply in replies] == [1800] * 3


@pytest.mark.parametrize("route", ["picture", "score"])
def test_a_video_may_be_as_large_on_any_route(tight, route):
    clip = samples.video([scene(96, 96)] * 3) + bytes(7 * MIB)
    assert tight.client.post(f"/v1/{route}?frame=2", content=clip).status_code == 200


def test_a_stream_that_grows_is_held_to_the_memory_budget(tight):
    small, large = (np.full((side, side, 3), 128, np.uint8) for side in (96, 1600))
    clip = samples.video([small] * 9, "h264") + samples.video([large] * 2, "h264")
    *frames, last = map(json.loads, tight.client.post("/v1/frames", content=clip).iter_lines())
    assert {frame["width"] for frame in frames} == {96}
    assert "MEMORY" in last["error"]["detail"]
    reply = tight.client.post("/v1/picture?frame=10", content=clip)
    assert_problem(reply, 413, "too-large", "MEMORY")


def test_seeking_gives_way_to_others_and_stops_with_its_client(tight):
    clip = samples.video([np.zeros((480, 640, 3), np.uint8)] * 100, "h264") * 1000
    reserved = footprints.PICTURE.of(opened(clip))
    with unfinished(tight, "/v1/picture?frame=99990", len(clip), clip):
        await_metric(tight, "evenblur_memory_reserved_bytes", reserved)
        assert tight.client.post("/v1/score", content=PNG).status_code == 200
        assert metric(tight, "evenblur_memory_reserved_bytes")  # the one worker is still seeking
    await_metric(tight, "evenblur_queue_requests", 0)
    lines = map(json.loads, tight.log.read_text().splitlines())
    assert [line["status"] for line in lines if line.get("route") == "/v1/picture"][-1] == 400


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="It limits another process.")
def test_a_machine_that_runs_out_of_disk_or_memory_is_busy():
    with serving(workers=1) as service:
        process, post = psutil.Process(service.process.pid), service.client.post
        process.rlimit(resource.RLIMIT_FSIZE, (5 * MIB, resource.RLIM_INFINITY))
        with unfinished(service, "/v1/score", 5 * MIB + 10, bytes(5 * MIB)) as connection:
            time.sleep(0.2)  # so that the last bytes come alone, and stay in the file's buffer
            connection.send(bytes(10))
            assert json.load(connection.getresponse())["code"] == "busy"

        assert post("/v1/score", content=PNG).status_code == 200  # starts the worker
        room = process.memory_info().vms + 16 * MIB
        process.rlimit(resource.RLIMIT_AS, (room, resource.RLIM_INFINITY))
        assert_problem(post("/v1/score", content=flat(10_000)), 503, "busy", "out of memory")
        assert post("/v1/score", content=PNG).status_code == 200


def test_a_batch_limits_its_count_and_each_file(tight):
    assert_problem(tight.client.post("/v1/batch", files=[("image", PNG)] * 4), 413, "too-large")
    files = [("image", bytes(6 * MIB + 1)), ("image", PNG)]
    large, small = tight.client.post("/v1/batch", files=files).json()["results"]
    assert (large["error"]["status"], small["width"]) == (413, 96)


def test_a_full_queue_refuses_before_the_body_and_probes_still_answer(tight):
    with ExitStack() as held:
        for _ in range(PLACES):
            held.enter_context(unfinished(tight, "/v1/score", 100))
        await_metric(tight, "evenblur_queue_requests", PLACES)
        with unfinished(tight, "/v1/score", 100) as connection:
            refusal = connection.getresponse()
            assert (refusal.status, refusal.getheader("Retry-After")) == (503, "1")
            refusal.close()
        assert tight.client.get("/readyz").status_code == 200
    await_metric(tight, "evenblur_queue_requests", 0)
    assert tight.client.post("/v1/score", content=PNG).status_code == 200


def test_videos_leave_places_for_single_pictures(tight):
    with unfinished(tight, "/v1/frames", 100), unfinished(tight, "/v1/batch", 100):
        await_metric(tight, "evenblur_queue_requests", 2)
        assert_problem(tight.client.post("/v1/frames", content=PNG), 503, "busy")
        assert tight.client.post("/v1/score", content=PNG).status_code == 200


def test_the_spool_has_a_budget(tight):
    with unfinished(tight, "/v1/score", 5 * MIB):
        await_metric(tight, "evenblur_spool_reserved_bytes", 5 * MIB)
        assert_problem(tight.client.post("/v1/score", content=bytes(5 * MIB)), 503, "busy", "spool")
    assert_problem(
        tight.client.post("/v1/frames", content=bytes(9 * MIB)), 413, "too-large", "SPOOL"
    )


def test_a_stalled_upload_times_out_and_frees_its_place(tight):
    with unfinished(tight, "/v1/score", len(PNG), PNG[:100]) as connection:
        assert json.load(connection.getresponse())["code"] == "stalled-upload"


def test_a_client_that_never_reads_frees_its_place(tight):
    noise = np.random.default_rng(0).integers(0, 256, (1300, 1300, 3), np.uint8)
    body = encoded(noise, ".jpg")
    with unfinished(tight, "/v1/picture", len(body)) as connection:
        connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        await_metric(tight, "evenblur_queue_requests", 1)
        connection.send(body)
        await_metric(tight, "evenblur_queue_requests", 0)
        assert metric(tight, "evenblur_memory_reserved_bytes") == 0


def test_sigterm_finishes_an_accepted_request(tmp_path):
    body = encoded(np.zeros((2300, 2300), np.uint8), ".bmp")
    with (
        serving(spool_dir=tmp_path) as service,
        unfinished(service, "/v1/score", len(body), body[:-1]) as connection,
    ):
        await_metric(service, "evenblur_spool_reserved_bytes", len(body))
        service.process.send_signal(signal.SIGTERM)
        time.sleep(0.5)
        assert list(tmp_path.iterdir()) == []  # the spool has no name
        connection.send(body[-1:])
        assert json.load(connection.getresponse())["width"] == 2300
        assert service.process.wait(30) in (0, -signal.SIGTERM)
