"""Errors whose message is written for the person who caused them."""


class Refused(Exception):
    """The request cannot be carried out, and nothing was changed."""
