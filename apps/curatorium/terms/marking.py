"""Marking text for the translation catalogues, where Django or its settings are not to be had."""


def gettext_noop(text: str) -> str:
    """The English itself. Whoever shows it makes a `Message` of it."""
    return text
