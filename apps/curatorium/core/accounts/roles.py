"""What each role may do."""

from enum import StrEnum

from django.db import models


class Role(models.TextChoices):
    ADMIN = "admin"
    CURATOR = "curator"
    ANNOTATOR = "annotator"
    VIEWER = "viewer"
    COMMUNITY = "community", "Community reviewer"


class Permission(StrEnum):
    SIGN_IN = "sign in"  # and open one's own account, start page and images
    VIEW = "view"
    ANNOTATE = "annotate"
    REVIEW = "review"
    IMPORT = "import"
    PROPOSE = "propose"
    EXPORT = "export"
    ADMINISTER = "administer"
    WITHHOLD = "withhold"
    SUGGEST = "suggest"


_VIEWER = frozenset({Permission.SIGN_IN, Permission.VIEW})
_ANNOTATOR = _VIEWER | {Permission.ANNOTATE}
_CURATOR = _ANNOTATOR | {Permission.REVIEW, Permission.IMPORT, Permission.PROPOSE, Permission.WITHHOLD}
GRANTS: dict[str, frozenset[Permission]] = {
    Role.VIEWER: _VIEWER,
    Role.ANNOTATOR: _ANNOTATOR,
    Role.CURATOR: _CURATOR,
    Role.ADMIN: frozenset(Permission) - {Permission.SUGGEST},  # nobody else speaks for a community
    # Without VIEW, so that every page and API route is closed to them unless it was made for them.
    Role.COMMUNITY: frozenset({Permission.SIGN_IN, Permission.SUGGEST, Permission.WITHHOLD}),
}
