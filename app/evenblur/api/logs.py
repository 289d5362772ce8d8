"""JSON logs on standard error."""

import json
import logging
import traceback
from datetime import UTC, datetime

logger = logging.getLogger("evenblur")
# Other libraries quote uploads in their messages, so only their names are logged.
_TRUSTED = (logger.name, "uvicorn.error")


class _JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": record.getMessage() if record.name in _TRUSTED else f"from {record.name}",
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's own text may quote the file that caused it.
            line["exception"] = type(error).__name__
            frames = traceback.extract_tb(error.__traceback__)
            line["trace"] = [f"{frame.filename}:{frame.lineno}" for frame in frames]
        return json.dumps(line)


def log_as_json() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonFormatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    logging.captureWarnings(True)
    for name in _TRUSTED:
        logging.getLogger(name).setLevel(logging.INFO)
