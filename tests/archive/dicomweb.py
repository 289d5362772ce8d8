"""DICOMweb servers on loopback that behave as Azure's and dcm4chee's documents and source say."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from pydicom import uid
from pydicom.datadict import tag_for_keyword

from tests.media import samples
from tests.pictures import scene

CLASS_TAG = "00080016"
PART = b"--edge\r\nContent-Type: application/dicom\r\n\r\n%b\r\n--edge--"


def data_set(**elements):
    return {f"{tag_for_keyword(key):08X}": {"Value": [each]} for key, each in elements.items()}


class DicomWeb:
    """Each study in `dates` has one instance, which is a CT image if the study is in `cts`.

    `intercept` sees each request first, and may return a status, headers and a body of its own.
    """

    most_a_page = most_offset = most_matches = 10**9
    states_class_unasked = True

    def __init__(self, dates=(), **behaviour):
        self.dates, self.cts = dict(dates), set()
        self.intercept = lambda request: None
        self.requests = []
        vars(self).update(behaviour)
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                status, headers, body = answer(self)
                with suppress(ConnectionError):
                    self.send_response(status)
                    for header in headers.items():
                        self.send_header(*header)
                    self.end_headers()
                    self.wfile.writelines([body] if isinstance(body, bytes) else body)

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, request):
        self.requests.append(request)
        if reply := self.intercept(request):
            return reply
        url = urlsplit(request.path)
        query = parse_qs(url.query)
        match url.path.split("/")[1:]:
            case ["studies"]:
                return self._page(query, self._studies(query), self._study)
            case ["studies", study, "instances"]:
                return self._page(query, [study], lambda each: self._instance(each, query))
            case ["studies", study, "series", series, "instances", instance]:
                file = samples.dicom_still(
                    scene(128, 160),
                    StudyInstanceUID=study,
                    SeriesInstanceUID=series,
                    SOPInstanceUID=instance,
                )
                return 200, {"Content-Type": "multipart/related; boundary=edge"}, PART % file
        return 404, {}, b""

    def _studies(self, query):
        """A search by patient id finds nothing, as on Azure, which takes no wildcards."""
        if "PatientID" in query:
            return []
        studies = [each for each in query.get("StudyInstanceUID", self.dates) if each in self.dates]
        if "StudyDate" not in query:
            return studies
        first, last = query["StudyDate"][0].split("-")
        return [each for each in studies if (first or "0") <= self.dates[each] <= (last or "9")]

    def _page(self, query, matches, describe):
        limit, offset = int(query.get("limit", [100])[0]), int(query.get("offset", [0])[0])
        if limit > self.most_a_page or offset > self.most_offset:
            return 400, {}, b""
        if not (page := matches[: self.most_matches][offset : offset + limit]):
            return 204, {}, b""
        body = json.dumps([describe(each) for each in page]).encode()
        return 200, {"Content-Type": "application/dicom+json"}, body

    def _study(self, study):
        return data_set(
            StudyInstanceUID=study, StudyDate=self.dates[study], NumberOfStudyRelatedInstances=1
        )

    def _instance(self, study, query):
        match = data_set(SeriesInstanceUID=f"{study}.1", SOPInstanceUID=f"{study}.1.1")
        if self.states_class_unasked or CLASS_TAG in query.get("includefield", ()):
            kind = uid.CTImageStorage if study in self.cts else uid.VLEndoscopicImageStorage
            match |= data_set(SOPClassUID=kind)
        return match


class Azure(DicomWeb):
    most_a_page = 200
    states_class_unasked = False


class Dcm4chee(DicomWeb):
    most_offset = 99_999
