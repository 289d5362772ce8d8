"""Each route's peak memory beside what the service sets aside: `python -m benchmarks.memory`."""

from io import BytesIO

from benchmarks import pictures
from benchmarks.load import Call, memory, peak_memory, send
from evenblur.api import footprints
from evenblur.cli.output import print_table
from evenblur.media.reader import open_media
from evenblur.settings import MIB
from tests.media import samples
from tests.service import serving

WIDTH, HEIGHT = 4000, 3000
KINDS = ("jpeg", "jpeg-progressive", "png-16", "webp", "dicom-jpeg")
ROUTES = {
    "score": footprints.SCORE,
    "picture": footprints.PICTURE,
    "equalize": footprints.EQUALIZE,
    "mask?output=overlay": footprints.MASK,
    "mask?model=pyramid&output=regions": footprints.MASK,
    "classify?model=materials-equalized&region=sharp": footprints.TEXTURE,
    "features?descriptor=mfs&profile=medium&region=sharp": footprints.TEXTURE,
}


def main() -> None:
    frame = pictures.endoscopy(WIDTH, HEIGHT, 0)
    files = [samples.SAMPLES[kind](frame) for kind in KINDS]
    table = []
    with serving() as service:
        for route, footprint in ROUTES.items():
            row = [route]
            for file in files:
                peak_memory(service)
                before = memory(service)
                ((_, answer),) = send(service, iter([Call.form(f"/v1/{route}", file)]), 1)
                assert answer.status == 200, (route, answer.status)
                with open_media(BytesIO(file), max_pixels=WIDTH * HEIGHT) as media:
                    row.append(f"{peak_memory(service) - before:.0f}/{footprint.of(media) // MIB}")
            table.append(row)
    print_table(["MiB used/set aside", *KINDS], table)


if __name__ == "__main__":
    main()
