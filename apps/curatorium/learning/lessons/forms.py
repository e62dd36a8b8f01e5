from typing import Any

from django import forms

from curatorium.catalog.fields import FIELDS, proposed_fields
from curatorium.core.translation import Message
from curatorium.learning.lessons.actions import LONGEST_WORDS, PLAN_LIMITS, Plan
from curatorium.learning.lessons.models import Lesson
from curatorium.learning.lessons.style.rules import VALUE, Kind, Rule, fixed_rules

_WORDED = {
    Kind.PHRASE.value: Message("Replace words"),
    Kind.FRAME.value: Message("Add words around every value"),
}


def _choice_of(rule: Rule) -> str:
    return rule.kind.value if rule.kind in _WORDED else f"{rule.kind}:{rule.write}"


def _words(label: str, help_text: str, longest: int = LONGEST_WORDS) -> forms.CharField:
    widget = forms.TextInput({"dir": "auto", "autocomplete": "off"})
    return forms.CharField(
        label=label, help_text=help_text, required=False, max_length=longest, widget=widget
    )


class LessonForm(forms.Form):
    field = forms.ChoiceField(
        label=Message("Field"),
        choices=lambda: [
            *((name, FIELDS[name].label) for name in proposed_fields()),
            ("", Message("Every field")),
        ],
        required=False,
    )
    kind = forms.ChoiceField(
        label=Message("What it does"),
        choices=[*_WORDED.items(), *((_choice_of(rule), says) for rule, says in fixed_rules().items())],
    )
    find = _words(
        Message("Words to find"),
        Message("For replacing. {1} and {2} stand for any number, as in “{1}th century”."),
    )
    write = _words(
        Message("Words to write"),
        Message(
            "Empty leaves the words out. To add words, write %(slot)s among them: “Made in %(slot)s”.",
            slot=VALUE,
        ),
    )
    note = _words(Message("Why"), Message("Optional. A source, or who asked for it."), 1000)

    @staticmethod
    def initial_for(lesson: Lesson) -> dict[str, Any]:
        words = {"find": lesson.find, "write": lesson.write} if lesson.kind in _WORDED else {}
        return {"field": lesson.field, "kind": _choice_of(lesson.rule), "note": lesson.note, **words}

    def rule(self) -> Rule:
        kind, _, form = self.cleaned_data["kind"].partition(":")
        return (
            Rule(Kind(kind), form)
            if form
            else Rule(Kind(kind), self.cleaned_data["write"], self.cleaned_data["find"])
        )


def _size(label: str, name: str) -> forms.IntegerField:
    return forms.IntegerField(
        label=label, min_value=1, max_value=PLAN_LIMITS[name], initial=getattr(Plan, name)
    )


class PlanForm(forms.Form):
    episodes = _size(Message("Episodes"), "episodes")
    objects_per_episode = _size(Message("Objects in each"), "objects_per_episode")
    unseen = _size(Message("Unseen objects"), "unseen")
