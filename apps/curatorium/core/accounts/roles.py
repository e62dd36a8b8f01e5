"""What each role may do."""

from enum import StrEnum

from django.db import models


class Role(models.TextChoices):
    ADMIN = "admin"
    CURATOR = "curator"
    ANNOTATOR = "annotator"
    VIEWER = "viewer"


class Permission(StrEnum):
    VIEW = "view"
    ANNOTATE = "annotate"
    REVIEW = "review"
    IMPORT = "import"
    PROPOSE = "propose"
    EXPORT = "export"
    ADMINISTER = "administer"


GRANTS: dict[str, frozenset[Permission]] = {
    Role.VIEWER: frozenset({Permission.VIEW}),
    Role.ANNOTATOR: frozenset({Permission.VIEW, Permission.ANNOTATE}),
    Role.CURATOR: frozenset(
        {Permission.VIEW, Permission.ANNOTATE, Permission.REVIEW, Permission.IMPORT, Permission.PROPOSE}
    ),
    Role.ADMIN: frozenset(Permission),
}
