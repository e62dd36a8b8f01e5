"""Django's migration executor, without the rebuilding of model classes that took four fifths of its time.

After each operation Django rebuilds the class of every model that is linked, however distantly, to the one
that changed, and here nearly all are linked. The statements that reach the database are the same.
"""

from copy import copy
from typing import Any

from django.db import migrations
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.operations.base import Operation
from django.db.migrations.state import ProjectState

_ADDITIONS = (migrations.CreateModel, migrations.AddField, migrations.AddIndex, migrations.AddConstraint)


def _leaves_others_alone(operation: Operation) -> bool:
    if isinstance(operation, migrations.AlterField):  # only a unique field can be pointed at
        return not (operation.field.unique or operation.field.many_to_many)
    return isinstance(operation, (*_ADDITIONS, migrations.RemoveIndex, migrations.RunPython))


class _OneModelAtATime(ProjectState):
    def _find_reload_model(self, app_label: str, model_name: str, delay: bool) -> set[tuple[str, str]]:
        self.is_delayed = True  # so RunPython has them all rebuilt first
        return {(app_label, model_name)}


class Executor(MigrationExecutor):
    def apply_migration(self, state: ProjectState, migration: Any, *args: Any, **kwargs: Any) -> ProjectState:
        state = copy(state)
        if all(map(_leaves_others_alone, migration.operations)):
            state.__class__ = _OneModelAtATime
        else:
            state.__class__ = ProjectState
            state.clear_delayed_apps_cache()
            state.apps  # noqa: B018 (built now, so that the states before and after an operation share it)
        return super().apply_migration(state, migration, *args, **kwargs)
