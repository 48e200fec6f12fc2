"""Production settings for Turkle under `analysis/speed/load.py`, which sets the two variables."""

import os
from urllib.parse import parse_qsl, urlsplit

SECRET_KEY = os.environ["TURKLE_SECRET"]
DEBUG = False
ALLOWED_HOSTS = ["127.0.0.1"]
ROOT_URLCONF = "turkle_urls"
STATIC_URL = "/static/"
USE_TZ = True
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
TURKLE_AUTO_ACCEPT_DEFAULT = True

INSTALLED_APPS = [
    "turkle",
    "guardian",
    *(f"django.contrib.{app}" for app in ("auth", "contenttypes", "sessions", "messages")),
]
AUTHENTICATION_BACKENDS = [
    "django.contrib.auth.backends.ModelBackend",
    "guardian.backends.ObjectPermissionBackend",
]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "turkle.utils.turkle_vars",
            ]
        },
    }
]
LOGGING = {
    "version": 1,
    "handlers": {"stderr": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["stderr"], "level": "ERROR"},
}

_location = os.environ["TURKLE_DATABASE"]
_url = urlsplit(_location)
_database: dict[str, object] = {"ENGINE": "django.db.backends.sqlite3", "NAME": _location}
if _url.scheme.startswith("postgres"):
    _database = {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": _url.path[1:],
        "USER": _url.username,
        "PASSWORD": _url.password,
        "HOST": _url.hostname,
        "PORT": _url.port,
        "OPTIONS": dict(parse_qsl(_url.query)),
    }
DATABASES = {"default": _database | {"CONN_MAX_AGE": None}}
