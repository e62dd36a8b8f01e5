"""Model profiles. A key goes in and never comes out."""

import json
from collections.abc import Iterable

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from curatorium.catalog.queries import collections_of, find_collection, objects_of
from curatorium.core.accounts.roles import Permission
from curatorium.core.api import ApiView, Document, JobSerializer, Strict, an_id, checked, texts
from curatorium.core.errors import Refused, Stale
from curatorium.inference.proposals import confirmations, profile_actions
from curatorium.inference.proposals.models import Profile, Tryout
from curatorium.inference.proposals.profile_form import (
    DTYPES,
    LOCAL_SETTINGS,
    SERVER_SETTINGS,
    SPENDING,
    ProfileForm,
)
from curatorium.inference.proposals.queries import proposable


def _text(help_text: str = "") -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, help_text=help_text)


def _number(help_text: str) -> serializers.FloatField:
    return serializers.FloatField(required=False, allow_null=True, help_text=help_text)


class _Settings(Strict):
    name = serializers.CharField()
    model = serializers.CharField(help_text="A Hugging Face id, a folder, or the name that a server uses.")
    use = serializers.ChoiceField(Profile.Use.values, required=False)
    default = serializers.BooleanField(required=False, help_text="For its use.")
    revision = _text()
    device = _text("auto, cpu, mps, cuda or cuda:N.")
    dtype = _text(", ".join(filter(None, DTYPES)))
    four_bit = serializers.BooleanField(required=False)
    split_images = serializers.BooleanField(required=False)
    base_url = _text("Of an OpenAI-compatible server. Without one, the workers load the model.")
    concurrency = serializers.IntegerField(required=False, allow_null=True)
    timeout = _number("In seconds.")
    parameters = serializers.DictField(required=False, help_text="Added to every request.")
    price_read = _number("For a million tokens.")
    price_written = _number("For a million tokens.")
    cap = _number("The most that one job may cost.")
    currency = _text()


class ModelSettingsSerializer(_Settings):
    api_key = _text("Empty forgets the stored one, and so does a change of `base_url`.")


class ModelProfileSerializer(_Settings):
    """Only an admin is given more than its name, model and use."""

    id = serializers.IntegerField()
    has_key = serializers.BooleanField(required=False)


class TryoutSerializer(serializers.Serializer):
    job = JobSerializer()
    seconds = serializers.FloatField(allow_null=True)
    replies = serializers.ListField(child=serializers.DictField())


class OneModelProfileSerializer(ModelProfileSerializer):
    outside_host = _text("Where requests go, unless that is within this site.")
    confirmed = texts(required=False, help_text="The collections that may be sent there.")
    left_behind = serializers.IntegerField(required=False, help_text="Unfinished runs at an earlier address.")
    tryout = TryoutSerializer(required=False)


class NewTryoutSerializer(Strict):
    object = an_id(required=False, help_text="Otherwise the first with an image. A judge needs none.")


class ConfirmationSerializer(Strict):
    host = serializers.CharField(help_text="Its `outside_host`, as you saw it.")
    collection = serializers.CharField()
    confirmed = serializers.BooleanField(default=True, help_text="False withdraws the confirmation.")


class FollowSerializer(Strict):
    base_url = serializers.CharField(help_text="As you saw it.")


class _View(ApiView):
    permission = Permission.PROPOSE
    write_permission = Permission.ADMINISTER
    serializer_class: type[Strict] = ModelSettingsSerializer

    def documents(self, profiles: Iterable[Profile]) -> list[Document]:
        found = []
        for one in profiles:
            told = {"id": one.pk, "name": one.name, "use": one.use, "default": one.is_default}
            told["model"] = one.engine["model"]
            if Permission.ADMINISTER in self.user.may:
                told |= one.engine | {name: getattr(one, name) for name in SPENDING}
                told["parameters"] = json.loads(one.engine.get("parameters", "{}"))
                told["has_key"] = bool(one.encrypted_key)
            found.append(told)
        return found

    def whole(self, pk: int, status: int = 200) -> Response:
        (told,) = self.documents([profile := get_object_or_404(Profile, pk=pk)])
        if Permission.ADMINISTER in self.user.may:
            told["outside_host"] = host = confirmations.outside_host(profile.engine)
            told["confirmed"] = [
                one.name for one in collections_of(self.user).filter(confirmations__host=host)
            ]
            told["left_behind"] = len(profile_actions.left_behind(profile))
            if tryout := Tryout.objects.filter(profile=profile).select_related("job").last():
                told["tryout"] = TryoutSerializer(tryout).data
        return Response(told, status)

    @transaction.atomic
    def save(self, profile: Profile | None) -> Profile:
        """Settings that are left out keep their values."""
        given = self.given()
        is_default = given.pop("default", None)
        if "parameters" in given:
            given["parameters"] = json.dumps(given["parameters"]) if given["parameters"] else ""
        filled = {**ProfileForm(None, profile).initial, **given}
        filled |= {"served": bool(filled.get("base_url")), "forget_key": given.get("api_key") == ""}
        unusable = LOCAL_SETTINGS if filled["served"] else (*SERVER_SETTINGS, *SPENDING, "api_key")
        if lost := [name for name in unusable if given.get(name)]:
            why = f"It {'does not go with' if filled['served'] else 'needs'} `base_url`."
            raise serializers.ValidationError({name: [why] for name in lost})
        checked(form := ProfileForm(filled, profile))
        saved = profile_actions.save_profile(form, self.user)
        if is_default not in (None, saved.is_default):
            profile_actions.set_default(saved.use, saved if is_default else None, self.user)
        return saved


class Models(_View):
    @extend_schema(responses=ModelProfileSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(Profile.objects.all(), self.documents)

    @extend_schema(responses={201: OneModelProfileSerializer})
    def post(self, request: Request) -> Response:
        return self.whole(self.save(None).pk, 201)


class OneModel(_View):
    @extend_schema(responses=OneModelProfileSerializer)
    def get(self, request: Request, pk: int) -> Response:
        return self.whole(pk)

    @extend_schema(responses=OneModelProfileSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        return self.whole(self.save(get_object_or_404(Profile, pk=pk)).pk)

    def delete(self, request: Request, pk: int) -> Response:
        """Its runs stay."""
        profile_actions.delete_profile(get_object_or_404(Profile, pk=pk), self.user)
        return Response(status=204)


class Try(_View):
    serializer_class = NewTryoutSerializer

    @extend_schema(responses={202: TryoutSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Start a few requests. The model's `tryout` then holds the replies."""
        profile, chosen = get_object_or_404(Profile, pk=pk), self.given().get("object")
        objects = proposable(objects_of(self.user))
        obj = (objects.filter(pk=chosen) if chosen else objects).first()
        return Response(TryoutSerializer(profile_actions.try_profile(profile, obj, self.user)).data, 202)


class Confirm(_View):
    serializer_class = ConfirmationSerializer

    @extend_schema(responses=OneModelProfileSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Say whether a collection's records and images may be sent to the model's host."""
        profile, given = get_object_or_404(Profile, pk=pk), self.given()
        if not (host := confirmations.outside_host(profile.engine)):
            raise Refused(f"“{profile}” runs within this site, so there is nothing to confirm.")
        if host != given["host"]:
            raise Stale(f"“{profile}” sends its requests to {host}.")
        act = confirmations.confirm if given["confirmed"] else confirmations.withdraw
        act(host, find_collection(self.user, given["collection"]), self.user)
        return self.whole(pk)


class Follow(_View):
    serializer_class = FollowSerializer

    @extend_schema(responses=OneModelProfileSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Let unfinished runs go on at the model's new address."""
        profile_actions.confirm_address(
            get_object_or_404(Profile, pk=pk), self.given()["base_url"], self.user
        )
        return self.whole(pk)


urlpatterns = [
    path("models/", Models.as_view()),
    path("models/<int:pk>/", OneModel.as_view()),
    path("models/<int:pk>/try/", Try.as_view()),
    path("models/<int:pk>/confirm/", Confirm.as_view()),
    path("models/<int:pk>/follow/", Follow.as_view()),
]
