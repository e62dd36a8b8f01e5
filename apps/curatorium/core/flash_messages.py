from typing import Any

from django.contrib.messages.storage.fallback import FallbackStorage

from curatorium.core.translation import translated


class TranslatingStorage(FallbackStorage):
    """A flash message crosses a redirect as JSON, in which a `Message` would be plain English."""

    def add(self, level: int, message: str, extra_tags: Any = "") -> None:
        super().add(level, translated(message), extra_tags)
