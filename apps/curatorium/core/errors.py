"""Errors whose message is written for the person who caused them."""


class Refused(Exception):
    """The request cannot be carried out, and nothing was changed."""


class Stale(Refused):
    """The request was made against a state that someone has since changed."""


class ServiceUnavailable(Refused):
    """Something that the work needs is not answering. The same request may succeed later."""
