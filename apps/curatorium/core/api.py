"""What the API's views share: reading a request, paging a list, and the form of an error."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from django import forms
from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response

from curatorium.core.accounts.api import caller
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.forms import LARGEST_ID
from curatorium.core.jobs.models import Job
from curatorium.terms.text import storable

Document = dict[str, Any]
_OF_PAGING = ("cursor", "page_size", "format")


class Strict(serializers.Serializer):
    """A request in which a misspelt option is refused, since leaving it out would do something else."""

    def to_internal_value(self, data: Any) -> Document:
        if isinstance(data, Mapping) and (unknown := sorted(set(data) - set(self.fields))[:20]):
            known = f"There is no such option. The options are: {', '.join(self.fields)}."
            raise serializers.ValidationError({storable(name)[:60]: [known] for name in unknown})
        return super().to_internal_value(data)


def texts(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), **options)


def an_id(**options: Any) -> serializers.IntegerField:
    """In a request."""
    return serializers.IntegerField(min_value=1, max_value=LARGEST_ID, **options)


def by_name(child: serializers.Field, **options: Any) -> serializers.DictField:
    return serializers.DictField(child=child, **options)


def name_of(source: str, **options: Any) -> serializers.CharField:
    """Of a related row, which may be missing."""
    return serializers.CharField(source=source, allow_null=True, **options)


class JobSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    kind = serializers.CharField()
    state = serializers.ChoiceField(Job.State.values)
    done = serializers.IntegerField()
    total = serializers.IntegerField(allow_null=True)
    failed = serializers.IntegerField(help_text="Items or requests that it went on past.")
    failure = serializers.CharField(help_text="The cause of the latest of them.")
    all_failed = serializers.BooleanField(help_text="It ran to its end, and has nothing to show for it.")
    error = serializers.CharField(help_text="Why it stopped.")
    warning = serializers.CharField()
    trouble = serializers.CharField(help_text="The latest outage that it outlived, or is waiting out.")
    seconds_left = serializers.FloatField(allow_null=True)
    created = serializers.DateTimeField()


def started(job: Job) -> Response:
    return Response(JobSerializer(job).data, 202)


class ApiView(GenericAPIView):
    permission: Permission
    write_permission: Permission | None = None  # where changing needs more than reading
    delete_permission: Permission | None = None  # where deleting needs more than that
    queryset: Any = Job.objects.none()  # only for the schema, which wants one

    @property
    def user(self) -> User:
        return caller(self.request)

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        self.user.require(permission_for(self, request.method or ""))

    def given(self, shape: type[serializers.Serializer] | None = None) -> Document:
        """The request's body, by default as `serializer_class`. A PATCH may leave any part out."""
        shape_of = shape or self.get_serializer_class()
        return _valid(shape_of(data=self.request.data, partial=self.request.method == "PATCH"))

    def asked(self, shape: type[serializers.Serializer]) -> Document:
        """The request's query, without what chooses the page."""
        query = self.request.query_params.copy()
        for name in set(_OF_PAGING) - set(shape().fields):
            query.pop(name, None)
        return _valid(shape(data=query))

    def page(self, rows: QuerySet[Any], show: Callable[[Any], Any]) -> Response:
        """`show` is given the page's rows together, so that it need make no query for each."""
        return self.get_paginated_response(show(self.paginate_queryset(rows)))


def permission_for(view: Any, method: str) -> Permission:
    writing = method not in SAFE_METHODS and getattr(view, "write_permission", None)
    return (method == "DELETE" and getattr(view, "delete_permission", None)) or writing or view.permission


def _valid(serializer: serializers.BaseSerializer[Any]) -> Document:
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


def many(shape: type[serializers.Serializer]) -> Callable[[Any], Any]:
    return lambda rows: shape(rows, many=True).data


def checked(form: forms.BaseForm, **renamed: str) -> Document:
    """The values of a page's form, filled in by the API. `renamed` gives the API's names for its fields."""
    if not form.is_valid():
        names = {"__all__": "non_field_errors", **renamed}
        raise serializers.ValidationError(
            {names.get(name, name): [*map(str, errors)] for name, errors in form.errors.items()}
        )
    return form.cleaned_data


def faults_in(errors: Any, place: str = "") -> Iterator[str]:
    """A serializer's errors as sentences, each after the place that it is about."""
    if not isinstance(errors, dict | list):
        yield f"{place}: {errors}" if place else str(errors)
        return
    for key, inner in errors.items() if isinstance(errors, dict) else enumerate(errors):
        is_here = key == "non_field_errors" or (isinstance(errors, list) and isinstance(inner, str))
        yield from faults_in(inner, place if is_here else f"{place}.{key}".lstrip("."))
