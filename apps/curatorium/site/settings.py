"""Settings, all from the environment. docs/deployment.md lists the variables."""

import os
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.conf import global_settings
from django.core.exceptions import ImproperlyConfigured

from curatorium.core.logs import conceal, logging_settings
from curatorium.core.proxies import exempt_this_machine
from curatorium.site.access.configuration import passwords_from, sign_on_from
from curatorium.site.home import languages_in, prepare_database, prepare_home, secret_key, shared_storage

env = environ.Env()

CURATORIUM_HOME = prepare_home(env.str("CURATORIUM_HOME", "") or "~/.curatorium")
PUBLIC_URL = env.str("CURATORIUM_URL", "").rstrip("/")
CONTACT = " ".join(env.str("CURATORIUM_CONTACT", "").split())
REDIS_URL = env.str("REDIS_URL", "")
DEBUG = env.bool("CURATORIUM_DEBUG", False)
LEASE_SECONDS = max(1, env.float("CURATORIUM_LEASE_SECONDS", 30))
CACHE_REPLIES = env.bool("CURATORIUM_CACHE_REPLIES", True)
SECRET_KEY = env.str("CURATORIUM_SECRET_KEY", "") or secret_key(CURATORIUM_HOME)

ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
SILENCED_SYSTEM_CHECKS = ["axes.W006"]  # it cannot see the limit for addresses in accounts/throttle.py
if PUBLIC_URL.startswith("https://"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 31_536_000
    # These ask for HSTS on subdomains and preloading, which bind other sites and cannot be taken back.
    SILENCED_SYSTEM_CHECKS += ["security.W005", "security.W021"]

_SQLITE: dict[str, Any] = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": str(CURATORIUM_HOME / "curatorium.sqlite3"),
    # A deferred transaction that starts to write fails at once, whatever the timeout.
    "OPTIONS": {"transaction_mode": "IMMEDIATE", "timeout": 60, "init_command": "PRAGMA journal_mode=WAL"},
}
_database = env.db_url("DATABASE_URL") if env.str("DATABASE_URL", "") else _SQLITE
if _database.get("ENGINE") == _SQLITE["ENGINE"]:
    _database["OPTIONS"] = _SQLITE["OPTIONS"]
    prepare_database(_database["NAME"])
elif _database.get("ENGINE") == "django.db.backends.postgresql":
    _database["OPTIONS"] = {"connect_timeout": 10, **_database.get("OPTIONS", {})}
else:
    raise ImproperlyConfigured("DATABASE_URL must look like postgres://user:password@host/name.")
DATABASES = {"default": {**_database, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
    "curatorium.core",
    "curatorium.core.accounts",
    "curatorium.core.jobs",
    "curatorium.catalog",
    "curatorium.catalog.vqa",
    "curatorium.catalog.search",
    "curatorium.catalog.vocabularies",
    "curatorium.catalog.glossaries",
    "curatorium.imports",
    "curatorium.inference.proposals",
    "curatorium.judging",
    "curatorium.review",
    "curatorium.review.browsing",
    "curatorium.review.values",
    "curatorium.review.communities",
    "curatorium.learning.memory",
    "curatorium.learning.lessons",
    "curatorium.review.workbench",
    "curatorium.review.contentious",
    "curatorium.pairmaking",
    "curatorium.datasets",
    "curatorium.evaluation.scoring",
    "curatorium.evaluation.benchmarks",
    "curatorium.evaluation.training",
    "curatorium.site.access",
    "curatorium.site.operations",
    "curatorium.site",
    "curatorium_workers",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "curatorium.site.middleware.log_request",
    "curatorium.site.middleware.content_security_policy",
    "curatorium.core.sent_forms.SendOnceMiddleware",
    "curatorium.site.middleware.drop_broken_cookies",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "curatorium.site.languages.choose_language",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "curatorium.core.accounts.access.AccessMiddleware",
    "curatorium.site.middleware.RefusalMiddleware",
    "axes.middleware.AxesMiddleware",
]
MESSAGE_STORAGE = "curatorium.core.flash_messages.TranslatingStorage"
ROOT_URLCONF = "curatorium.site.urls"

# A wheel holds templates and styles inside the package; a checkout holds them at its root.
_package = Path(__file__).resolve().parents[1]
_assets = _package if (_package / "templates").is_dir() else _package.parents[1]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "curatorium.core.templatetags.formats",
                "django.templatetags.i18n",
                "django.templatetags.l10n",
                "django.templatetags.static",
            ],
            "context_processors": [
                "django.template.context_processors.i18n",
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "curatorium.site.navigation.navigation",
            ],
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"]
WHITENOISE_USE_FINDERS = True  # so that there is no collectstatic step
MEDIA_ROOT = CURATORIUM_HOME / "files"
STORAGES: dict[str, Any] = dict(global_settings.STORAGES)
if _bucket := env.str("CURATORIUM_S3_URL", ""):
    STORAGES["shared"] = shared_storage(_bucket)

AUTH_USER_MODEL = "accounts.User"
SIGN_ON, PASSWORDS = sign_on_from(os.environ), passwords_from(os.environ)
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend"
    if PASSWORDS
    else "curatorium.core.accounts.backends.WithoutPasswords",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "accounts:sign_in"
LOGIN_REDIRECT_URL = "home"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_HANDLER = "curatorium.core.accounts.throttle.Handler"
AXES_USERNAME_CALLABLE = "curatorium.core.accounts.throttle.client_name"
AXES_CLIENT_IP_CALLABLE = "curatorium.core.accounts.throttle.client_address"
AXES_LOCKOUT_CALLABLE = "curatorium.core.accounts.views.too_many_tries"
# Signing in clears the count of one's own name, and never that of an address, which the handler limits.
AXES_LOCKOUT_PARAMETERS, AXES_RESET_ON_SUCCESS = ["username"], True
AXES_LOCK_OUT_AT_FAILURE = AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
TIME_ZONE = env.str("CURATORIUM_TIME_ZONE", "UTC")
LANGUAGE_CODE = "en"
LANGUAGES = languages_in(Path(__file__).parents[1] / "locale", CURATORIUM_HOME / "locale")
LOCALE_PATHS = [CURATORIUM_HOME / "compiled-locale"]  # see languages.py
FORMAT_MODULE_PATH = "curatorium.site.formats"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "curatorium.core.accounts.api.HashedTokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["curatorium.core.accounts.api.HasRole"],
    "DEFAULT_PARSER_CLASSES": [
        "curatorium.core.parsers.JSONParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "curatorium.core.paging.ApiPages",
    "DEFAULT_SCHEMA_CLASS": "curatorium.core.api_schema.AutoSchema",
    "EXCEPTION_HANDLER": "curatorium.site.middleware.api_error",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Curatorium",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,  # or a file to upload is described as an address
    # Choices stay with their field, so two that share a name cannot clash.
    "POSTPROCESSING_HOOKS": ["drf_spectacular.hooks.postprocess_schema_enum_id_removal"],
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
}

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
exempt_this_machine(
    *(
        env.str(name, "")
        for name in ("HF_ENDPOINT", "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "CURATORIUM_OIDC_ISSUER")
    )
)

LOGGING = logging_settings(env.str("CURATORIUM_LOG_FORMAT", ""), env.str("CURATORIUM_LOG_LEVEL", ""))
conceal(
    SECRET_KEY,
    *(
        env.str(name, "")
        for name in (
            "HF_TOKEN",
            "AWS_SECRET_ACCESS_KEY",
            "AWS_SESSION_TOKEN",
            "CURATORIUM_OIDC_CLIENT_SECRET",
        )
    ),
)
