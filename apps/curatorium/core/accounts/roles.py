"""What each role may do."""

from enum import StrEnum

from django.db import models

from curatorium.core.translation import Message


class Role(models.TextChoices):
    ADMIN = "admin", Message("Admin")
    CURATOR = "curator", Message("Curator")
    ANNOTATOR = "annotator", Message("Annotator")
    VIEWER = "viewer", Message("Viewer")
    COMMUNITY = "community", Message("Community reviewer")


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


def refusal(role: str, permission: Permission) -> str:
    name = Role(role).label.lower()
    sentences = {
        Permission.VIEW: Message("The %(role)s role may not view.", role=name),
        Permission.ANNOTATE: Message("The %(role)s role may not annotate.", role=name),
        Permission.REVIEW: Message("The %(role)s role may not review.", role=name),
        Permission.IMPORT: Message("The %(role)s role may not import.", role=name),
        Permission.PROPOSE: Message("The %(role)s role may not propose.", role=name),
        Permission.EXPORT: Message("The %(role)s role may not export.", role=name),
        Permission.ADMINISTER: Message("The %(role)s role may not administer.", role=name),
        Permission.WITHHOLD: Message("The %(role)s role may not withhold.", role=name),
    }
    return sentences.get(permission, Message("The %(role)s role may not do that.", role=name))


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
