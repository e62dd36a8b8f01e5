from django.http import Http404
from django.urls import path
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from curatorium.catalog.actions import switch_on_fields
from curatorium.catalog.fields import BUILT_IN, FIELDS
from curatorium.catalog.own_fields import KINDS, add_field, change_field, described
from curatorium.catalog.queries import shown_fields
from curatorium.core.accounts.roles import Permission
from curatorium.core.api import ApiView, JobSerializer, Strict, texts
from curatorium.core.errors import Refused
from curatorium.core.jobs.models import Job


class FieldChangeSerializer(Strict):
    kind = serializers.ChoiceField([kind.value for kind in KINDS])
    guidance = serializers.CharField(required=False, allow_blank=True, help_text="For reviewers.")
    question = serializers.CharField(required=False, allow_blank=True, help_text="For the model.")
    vocabularies = texts(required=False, help_text="Their names.")
    retired = serializers.BooleanField(required=False)
    label = serializers.CharField()  # type: ignore[assignment]


class FieldUseSerializer(FieldChangeSerializer):
    in_use = serializers.BooleanField(help_text="Alone, to switch medium, technique or style on or off.")


class NewFieldSerializer(FieldChangeSerializer):
    name = serializers.CharField()


class FieldSerializer(NewFieldSerializer):
    kind = serializers.CharField()  # type: ignore[assignment]
    built_in = serializers.BooleanField()
    in_use = serializers.BooleanField()
    job = JobSerializer(required=False, help_text="Fills it from earlier imports, after a change.")


def _reply(name: str, job: Job | None = None, status: int = 200) -> Response:
    return Response(described([name])[0] | ({"job": JobSerializer(job).data} if job else {}), status)


class Fields(ApiView):
    permission, write_permission = Permission.VIEW, Permission.ADMINISTER
    serializer_class = NewFieldSerializer

    @extend_schema(responses=inline_serializer("Fields", {"results": FieldSerializer(many=True)}))
    def get(self, request: Request) -> Response:
        """The built-in fields, then the museum's own, all on one page."""
        return Response({"next": None, "previous": None, "results": described()})

    @extend_schema(responses={201: FieldSerializer})
    def post(self, request: Request) -> Response:
        """Add one of the museum's own."""
        given = self.given()
        return _reply(given["name"], add_field(self.user, **given), 201)


class OneField(ApiView):
    permission, write_permission = Permission.VIEW, Permission.ADMINISTER
    serializer_class = FieldUseSerializer

    @extend_schema(responses=FieldSerializer)
    def get(self, request: Request, name: str) -> Response:
        """One field."""
        if name not in FIELDS:
            raise Http404
        return _reply(name)

    @extend_schema(responses=FieldSerializer)
    def patch(self, request: Request, name: str) -> Response:
        """Change or retire one of the museum's own, or switch an optional built-in one on or off."""
        if name not in FIELDS:
            raise Http404
        if "in_use" not in (given := self.given()):
            return _reply(name, change_field(self.user, name, **given))
        if len(given) > 1 or name not in BUILT_IN or FIELDS[name].standard:
            raise Refused("`in_use` is sent alone, and only for a built-in field that is optional.")
        others = [one.name for one in shown_fields() if not one.standard and one.name != name]
        switch_on_fields(self.user, [*others, name] if given["in_use"] else others)
        return _reply(name)


urlpatterns = [path("fields/", Fields.as_view()), path("fields/<slug:name>/", OneField.as_view())]
