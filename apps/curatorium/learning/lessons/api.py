from collections.abc import Iterable

from django.http import Http404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from curatorium.core.accounts.roles import Permission
from curatorium.core.api import ApiView, JobSerializer, Strict, an_id, name_of, started
from curatorium.learning.lessons import actions
from curatorium.learning.lessons.corrections import catch_up
from curatorium.learning.lessons.models import Lesson
from curatorium.learning.lessons.queries import LessonStatus, lesson_statuses
from curatorium.learning.lessons.style.rules import Kind, Rule
from curatorium.learning.lessons.style.support import State

_CHANGES = {"approve": actions.approve, "retire": actions.retire, "restore": actions.restore}


class TestimonySerializer(serializers.Serializer):
    decision = serializers.IntegerField(source="decision_id")
    object = serializers.IntegerField(source="decision.object_id")
    shown = serializers.CharField(help_text="What the reviewer saw.")
    value = serializers.CharField(source="decision.value", help_text="What they left.")


class LessonSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="lesson.pk")
    says = serializers.CharField(source="lesson")
    state = serializers.ChoiceField([one.value for one in State])
    origin = serializers.ChoiceField(Lesson.Origin.values, source="lesson.origin")
    field = serializers.CharField(source="lesson.field", help_text="Empty for every field.")
    kind = serializers.CharField(source="lesson.kind")
    find = serializers.CharField(source="lesson.find")
    write = serializers.CharField(source="lesson.write")
    note = serializers.CharField(source="lesson.note")
    replaces = serializers.IntegerField(source="lesson.replaces_id", allow_null=True)
    approved_by = name_of("lesson.vouched_by.username")
    corrections = TestimonySerializer(many=True, help_text="The latest that speak for it.")
    against = TestimonySerializer(many=True)


class NewLessonSerializer(Strict):
    kind = serializers.ChoiceField([one.value for one in Kind], default=Kind.PHRASE.value)
    field = serializers.CharField(required=False, allow_blank=True, help_text="Otherwise every field.")
    find = serializers.CharField(required=False, help_text="For a phrase.")
    write = serializers.CharField(allow_blank=True, help_text="The words, or a form such as `surname`.")
    note = serializers.CharField(required=False, allow_blank=True, max_length=1000)
    replaces = an_id(required=False, help_text="The lesson that this is an edit of, which is retired.")


class LessonChangeSerializer(Strict):
    action = serializers.ChoiceField(list(_CHANGES))


class _View(ApiView):
    permission = Permission.VIEW
    write_permission = Permission.REVIEW

    def statuses(self, ids: Iterable[int]) -> list[LessonStatus]:
        return lesson_statuses(self.user, Lesson.objects.filter(pk__in=ids))

    def status(self, pk: int) -> LessonStatus:
        if not (found := lesson_statuses(self.user, Lesson.objects.filter(pk=pk))):
            raise Http404("There is no such lesson.")
        return found[0]


class Lessons(_View):
    serializer_class = NewLessonSerializer

    @extend_schema(responses=LessonSerializer(many=True))
    def get(self, request: Request) -> Response:
        """A page may be short while `next` is not null."""
        catch_up()
        return self.page(
            Lesson.objects.only("pk"),
            lambda rows: LessonSerializer(self.statuses([one.pk for one in rows]), many=True).data,
        )

    @extend_schema(responses={201: LessonSerializer})
    def post(self, request: Request) -> Response:
        """Write a lesson, or edit one."""
        given = self.given()
        old = self.status(given["replaces"]).lesson if "replaces" in given else None
        rule = Rule(Kind(given["kind"]), given["write"], given.get("find", ""))
        field, note = (given.get(name, getattr(old, name, "")) for name in ("field", "note"))
        lesson = actions.write_lesson(self.user, field, rule, note, old)
        return Response(LessonSerializer(self.status(lesson.pk)).data, 201)


class OneLesson(_View):
    serializer_class = LessonSerializer

    def get(self, request: Request, pk: int) -> Response:
        catch_up()
        return Response(LessonSerializer(self.status(pk)).data)


class Change(_View):
    serializer_class = LessonChangeSerializer

    @extend_schema(responses=LessonSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Proposals that are already made stay as they are."""
        lesson = self.status(pk).lesson
        _CHANGES[self.given()["action"]](self.user, lesson)
        return Response(LessonSerializer(self.status(pk)).data)


class Reflect(ApiView):
    permission = Permission.PROPOSE

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Have the judge's model look for more lessons in the corrections."""
        return started(actions.start_reflection(self.user))


urlpatterns = [
    path("lessons/", Lessons.as_view()),
    path("lessons/reflect/", Reflect.as_view()),
    path("lessons/<int:pk>/", OneLesson.as_view()),
    path("lessons/<int:pk>/change/", Change.as_view()),
]
