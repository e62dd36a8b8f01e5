"""Log lines, as text or JSON, with every secret taken out."""

import json
import logging
import re
from datetime import UTC, datetime
from typing import Any

from django.core.exceptions import ImproperlyConfigured

HIDDEN = "[hidden]"
LEVELS = ("info", "warning", "error")
_SHORTEST_SECRET = 8  # hiding a shorter one would blot out ordinary words
_SECRET_SHAPES = [
    re.compile(r"((?:/|%2F)sign-in(?:/|%2F))\w+", re.IGNORECASE),
    re.compile(r"(://[^\s/:@]*:)[^\s/]+(?=@)"),
    re.compile(r"(\b(?:Bearer|Token) )[\w.~+/=-]{16,}"),
    re.compile(r"((?:key|token|secret|password|signature|credential|[?&]code)=)[^\s&'\"]+", re.IGNORECASE),
]
_secrets: frozenset[str] = frozenset()


def conceal(*secrets: str) -> None:
    """Keep these out of this process's log from now on."""
    global _secrets
    _secrets |= {secret for secret in secrets if len(secret) >= _SHORTEST_SECRET}


def without_secrets(text: str) -> str:
    for secret in sorted(_secrets, key=len, reverse=True):
        text = text.replace(secret, HIDDEN)
    for shape in _SECRET_SHAPES:
        text = shape.sub(rf"\1{HIDDEN}", text)
    return text


class TextLines(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("{asctime} {levelname} {name}: {message}", style="{")

    def format(self, record: logging.LogRecord) -> str:
        return without_secrets(super().format(record))


class JsonLines(logging.Formatter):
    """A caller adds fields with `extra={"facts": {…}}`."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": record.getMessage(),
            **getattr(record, "facts", {}),
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps({name: _fit_to_log(value) for name, value in line.items()})


def _fit_to_log(value: object) -> object:
    return value if value is None or isinstance(value, int | float) else without_secrets(str(value))


def logging_settings(form: str, level: str) -> dict[str, Any]:
    formatters = {"text": TextLines, "json": JsonLines}
    form, level = form.lower() or "text", level.lower() or "warning"
    if form not in formatters:
        raise ImproperlyConfigured(f"CURATORIUM_LOG_FORMAT is text or json, not “{form}”.")
    if level not in LEVELS:
        raise ImproperlyConfigured(f"CURATORIUM_LOG_LEVEL is one of {', '.join(LEVELS)}, not “{level}”.")
    logging.captureWarnings(True)
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"lines": {"()": formatters[form]}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "lines"}},
        # Libraries stay at warnings: beneath that they print addresses and headers.
        "root": {"handlers": ["stderr"], "level": "ERROR" if level == "error" else "WARNING"},
        "loggers": {
            "curatorium": {"level": level.upper()},
            "curatorium_workers": {"level": level.upper()},
            "django": {"handlers": [], "level": "ERROR"},
            "axes": {"level": "ERROR"},  # it would call every sign-in a failure: see accounts/throttle.py
            "gunicorn.error": {"handlers": [], "propagate": True},
        },
    }
