"""Importing and withdrawing reach the review queue, which `imports` may not import."""

from collections.abc import Collection
from typing import Any

from django.dispatch import receiver

from curatorium.imports import offers
from curatorium.review.offers import source_changed


@receiver(offers.source_changed)
def _tell_the_review_queue(fields: Collection[offers.Key], **_: Any) -> None:
    source_changed(fields)
