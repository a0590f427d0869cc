"""The daemon's log: one JSON object a line, on standard error."""

import faulthandler
import json
import logging
import os
from datetime import UTC, datetime
from pathlib import Path

BUILT_IN = {*vars(logging.makeLogRecord({})), "message"}

log = logging.getLogger(__name__)


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": record.getMessage(),
            **{name: value for name, value in vars(record).items() if name not in BUILT_IN},
        }
        if record.exc_info:
            fields["traceback"] = self.formatException(record.exc_info)
        return json.dumps(fields, default=str)


def begin(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("cayleyd").setLevel(level.upper())
    logging.captureWarnings(True)


def watch_for_crashes(path: Path) -> bool:
    """Has a fatal signal write its traceback to the file. Says whether the last daemon's did."""
    trace = path.read_text(errors="replace") if path.exists() else ""
    if trace:
        log.error("the last daemon crashed", extra={"traceback": trace})
    faulthandler.enable(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600))
    return bool(trace)
