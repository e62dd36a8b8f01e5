"""Gathers each app's `urls` and `api` modules, and each module of `pages` and `api` here."""

import pkgutil
from importlib import import_module
from types import ModuleType

from django.apps import apps
from django.urls import URLResolver, include, path
from django.utils.module_loading import module_has_submodule

from curatorium.site import api, pages


def _routes(prefix: str, names: list[str]) -> list[URLResolver]:
    modules = [import_module(name) for name in names if name != __name__]
    return [path(prefix, include(module)) for module in modules if hasattr(module, "urlpatterns")]


def _in_each_app(module: str) -> list[str]:
    ours = [app for app in apps.get_app_configs() if app.name.startswith("curatorium.") and app.module]
    return [f"{app.name}.{module}" for app in ours if module_has_submodule(app.module, module)]


def _in(package: ModuleType) -> list[str]:
    return [f"{package.__name__}.{module.name}" for module in pkgutil.iter_modules(package.__path__)]


handler500 = "curatorium.site.middleware.server_error"
urlpatterns = [
    *_routes("api/v1/", _in_each_app("api") + _in(api)),
    *_routes("", _in_each_app("urls")),
    *_routes("", _in(pages)),
]
