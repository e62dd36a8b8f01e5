"""People and the audit log, for admins' scripts."""

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from curatorium.catalog.queries import find_collection
from curatorium.core.accounts.actions import issue_sign_in_path, revoke_credentials
from curatorium.core.accounts.models import AuditEntry, User
from curatorium.core.accounts.roles import Permission, Role
from curatorium.core.api import ApiView, Document, Strict, checked, many, texts
from curatorium.core.errors import Refused
from curatorium.site.access import actions, log


class PersonChangeSerializer(Strict):
    role = serializers.ChoiceField(Role.values)
    collections = texts(
        required=False, allow_null=True, max_length=1000, help_text="Their names. Null is all."
    )
    languages = texts(
        required=False, max_length=200, help_text="An annotator's, as names or codes. None is all."
    )
    may_sign_in = serializers.BooleanField(required=False, help_text="False also ends sessions and tokens.")


class NewPersonSerializer(PersonChangeSerializer):
    name = serializers.CharField(max_length=150)
    may_sign_in = None  # type: ignore[assignment]


class PersonSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    role = serializers.ChoiceField(Role.values)
    collections = texts(allow_null=True, help_text="Null is all.")
    languages = texts()
    may_sign_in = serializers.BooleanField()
    sign_on = serializers.BooleanField(help_text="Their role and collections follow the provider's groups.")
    lacks_group = serializers.BooleanField(help_text="They are kept out until they are in a mapped group.")
    last_signed_in = serializers.DateTimeField(allow_null=True)


class InvitedSerializer(PersonSerializer):
    sign_in = serializers.CharField(help_text="A link that works once, and is not shown again.")


def _document(person: User) -> Document:
    access = actions.Access.of(person)
    return {
        "id": person.pk,
        "name": person.username,
        "role": access.role,
        "collections": None if access.collections is None else sorted(map(str, access.collections)),
        "languages": access.languages,
        "may_sign_in": access.may_sign_in,
        "sign_on": person.is_connected,
        "lacks_group": person.lacks_group,
        "last_signed_in": person.last_login,
    }


def _people() -> QuerySet[User]:
    return User.objects.filter(is_imported=False)


class _View(ApiView):
    permission = Permission.ADMINISTER

    def with_link(self, person: User) -> Response:
        link = self.request.build_absolute_uri(issue_sign_in_path(person, self.user))
        invited = InvitedSerializer(_document(person) | {"sign_in": link})
        return Response(invited.data, 201, headers={"Cache-Control": "no-store"})

    def changes(self, role: str = "") -> Document:
        given = self.given()
        if "languages" in given:
            given["languages"] = actions.language_codes(given["languages"])
        if (names := given.get("collections")) is not None:
            if given.get("role", role) == Role.ADMIN:
                raise Refused("An admin sees every collection. Give null, or change the role.")
            given["collections"] = frozenset(find_collection(self.user, name) for name in names)
        return given


class People(_View):
    serializer_class = NewPersonSerializer

    @extend_schema(responses=PersonSerializer(many=True))
    def get(self, request: Request) -> Response:
        people = _people().prefetch_related("collections")
        return self.page(people, lambda rows: PersonSerializer(map(_document, rows), many=True).data)

    @extend_schema(responses={201: InvitedSerializer})
    def post(self, request: Request) -> Response:
        """Add someone. Without `collections` they see every one."""
        with transaction.atomic():
            return self.with_link(actions.invite(self.user, **self.changes()))


class OnePerson(_View):
    serializer_class = PersonChangeSerializer

    @extend_schema(responses=PersonSerializer)
    def get(self, request: Request, pk: int) -> Response:
        return Response(PersonSerializer(_document(get_object_or_404(_people(), pk=pk))).data)

    @extend_schema(responses=PersonSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """What is left out stays as it is. Nobody is deleted, since their decisions name them."""
        person = get_object_or_404(_people(), pk=pk)
        actions.grant(self.user, person, **self.changes(person.role))
        return Response(PersonSerializer(_document(person)).data)


class Link(_View):
    @extend_schema(request=None, responses={201: InvitedSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Make a sign-in link, in place of any that they had."""
        return self.with_link(get_object_or_404(_people(), pk=pk))


class Revoke(_View):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        """End their sessions, tokens and link. Their password or single sign-on still works."""
        revoke_credentials(get_object_or_404(_people(), pk=pk), self.user)
        return Response(status=204)


class LogQuerySerializer(Strict):
    event = serializers.ChoiceField(AuditEntry.Event.values, required=False)
    person = serializers.CharField(required=False)
    q = serializers.CharField(required=False, help_text="Part of the text, or an address.")
    since = serializers.DateField(required=False)
    until = serializers.DateField(required=False, help_text="That day is included.")


class LogEntrySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    at = serializers.DateTimeField()
    event = serializers.ChoiceField(AuditEntry.Event.values)
    person = serializers.CharField(help_text="Empty for a command, an import's labels or a stranger.")
    text = serializers.CharField()
    address = serializers.CharField(help_text="Of a sign-in.")


class Log(_View):
    @extend_schema(parameters=[LogQuerySerializer], responses=LogEntrySerializer(many=True))
    def get(self, request: Request) -> Response:
        """The audit log, oldest first."""
        given = checked(log.Filters(self.asked(LogQuerySerializer)))
        return self.page(log.entries(given), many(LogEntrySerializer))


urlpatterns = [
    path("people/", People.as_view()),
    path("people/<int:pk>/", OnePerson.as_view()),
    path("people/<int:pk>/link/", Link.as_view()),
    path("people/<int:pk>/revoke/", Revoke.as_view()),
    path("log/", Log.as_view()),
]
