"""What each role may do."""

from enum import StrEnum

from django.db import models


class Role(models.TextChoices):
    ADMIN = "admin"
    CURATOR = "curator"
    ANNOTATOR = "annotator"
    VIEWER = "viewer"


class May(StrEnum):
    VIEW = "view"
    ANNOTATE = "annotate"
    REVIEW = "review"
    IMPORT = "import"
    PROPOSE = "propose"
    EXPORT = "export"
    ADMINISTER = "administer"


GRANTS: dict[str, frozenset[May]] = {
    Role.VIEWER: frozenset({May.VIEW}),
    Role.ANNOTATOR: frozenset({May.VIEW, May.ANNOTATE}),
    Role.CURATOR: frozenset({May.VIEW, May.ANNOTATE, May.REVIEW, May.IMPORT, May.PROPOSE}),
    Role.ADMIN: frozenset(May),
}
