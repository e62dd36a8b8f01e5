"""The rules took <answer> tags for orders to the judge. Such answers are left to be judged again."""

from typing import Any

from django.db import migrations


def set_aside(apps: Any, _: Any) -> None:
    apps.get_model("judging", "Verdict").objects.filter(
        current=True, reason__startswith="The proposal gives orders", proposal__value__icontains="<answer>"
    ).update(current=False)


class Migration(migrations.Migration):
    dependencies = [("judging", "0001_initial")]
    operations = [migrations.RunPython(set_aside, migrations.RunPython.noop)]
