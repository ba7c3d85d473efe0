from datetime import timedelta
from urllib.parse import urlsplit

import environ

from catchup.server.secret import secret_key
from config import limits

env = environ.Env()

DEBUG = env.bool("CATCHUP_DEBUG", default=False)
DEMO = env.bool("CATCHUP_DEMO", default=False)
SECRET_KEY = env.str("CATCHUP_SECRET_KEY", default="") or secret_key()
METRICS_TOKEN = env.str("CATCHUP_METRICS_TOKEN", default="")

# Where people reach the hub. Links printed at a terminal start with it.
PUBLIC_URL = (env.str("CATCHUP_PUBLIC_URL", default="") or "http://127.0.0.1:8765").rstrip("/")
_public = urlsplit(PUBLIC_URL)
ALLOWED_HOSTS = [
    "localhost",
    "127.0.0.1",
    "[::1]",
    f"[{_public.hostname}]" if ":" in str(_public.hostname) else str(_public.hostname),
    *env.list("CATCHUP_ALLOWED_HOSTS", default=[]),
]
# A tunnel may end TLS or rewrite the Host header on the way.
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
CSRF_COOKIE_SECURE = SESSION_COOKIE_SECURE = _public.scheme == "https"
# Cookies ignore the port, so hubs and other sites on localhost would sign each other out.
SESSION_COOKIE_NAME = "catchup_demo_session" if DEMO else "catchup_session"
SESSION_COOKIE_AGE = 90 * 24 * 3600

if env.bool("CATCHUP_BEHIND_PROXY", default=False):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^metrics$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    # Browsers' preload lists take only whole domains, which a hub cannot speak for.
    SILENCED_SYSTEM_CHECKS = ["security.W021"]

DATABASES = {"default": env.db("DATABASE_URL", default="postgres:///catchup", engine="config.database")}
DATABASES["default"]["OPTIONS"] = {
    "connect_timeout": 5,
    **DATABASES["default"].get("OPTIONS", {}),
    "pool": {
        "min_size": 1,
        "max_size": env.int("CATCHUP_DATABASE_CONNECTIONS", default=16),
        "timeout": 20,
        # Its waits between attempts double, so giving up early finds a restarted server sooner.
        "reconnect_timeout": 4,
    },
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
REDIS_URL = env.str("REDIS_URL", default="redis://127.0.0.1:6379/0")
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.redis.RedisCache",
        "LOCATION": REDIS_URL,
        "OPTIONS": {"socket_connect_timeout": 1, "socket_timeout": 2},
    }
}

INSTALLED_APPS = [
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_filters",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "pgtrigger",
    "rest_framework",
    "sessions_app",
    "events_app",
    "summaries_app",
    "catchup.hub",
]

MIDDLEWARE = [
    "catchup.hub.operations.traffic.observe",
    "catchup.hub.operations.responses.finish",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "axes.middleware.AxesMiddleware",
    # Last and synchronous, so that the whole stack runs on one thread and not with two hops a layer.
    "catchup.hub.operations.rates.PageRateLimit",
]

ROOT_URLCONF = "config.urls"
APPEND_SLASH = False
DATA_UPLOAD_MAX_MEMORY_SIZE = limits.MAX_REQUEST_BYTES
TIME_ZONE = "UTC"
USE_I18N = False

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    },
]

STATIC_URL = "/static/"
# Served straight from the installed packages, so there is no collectstatic step.
WHITENOISE_USE_FINDERS = True

AUTH_USER_MODEL = "sessions_app.Person"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "/sign-in"
LOGIN_REDIRECT_URL = "/"
PASSWORD_RESET_TIMEOUT = 7 * 24 * 3600  # how long an invitation lasts
AXES_FAILURE_LIMIT = "sessions_app.accounts.throttle.failure_limit"
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_TEMPLATE = "accounts/locked_out.html"
AXES_RESET_ON_SUCCESS = True
AXES_VERBOSE = False

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "sessions_app.accounts.authentication.DeviceAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["sessions_app.accounts.authentication.MayRead"],
    "DEFAULT_PARSER_CLASSES": ["sessions_app.api.codec.Parser"],
    "DEFAULT_RENDERER_CLASSES": ["sessions_app.api.codec.Renderer"],
    "DEFAULT_SCHEMA_CLASS": "sessions_app.api.schema.Schema",
    "DEFAULT_THROTTLE_CLASSES": ["catchup.hub.operations.rates.ApiRateLimit"],
    "EXCEPTION_HANDLER": "sessions_app.api.errors.handle",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Catchup",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": REST_FRAMEWORK["DEFAULT_PERMISSION_CLASSES"],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

CELERY_BROKER_URL = REDIS_URL.replace("unix://", "redis+socket://", 1)
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 1}
# With Redis down, a request fails to wake a worker at once, and the sweeper makes up for it.
CELERY_TASK_PUBLISH_RETRY_POLICY = {"max_retries": 1, "interval_start": 0}
CELERY_TASK_IGNORE_RESULT = True
# Model calls wait on the network, and forking is unsafe on macOS.
CELERY_WORKER_POOL = "threads"
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = False

LOG_LEVEL = env.str("CATCHUP_LOG_LEVEL", default="WARNING").upper()
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "json": {
            "()": "catchup.hub.operations.logs.Formatter",
            "quote_errors": env.bool("CATCHUP_LOG_ERROR_TEXT", default=DEBUG),
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # Libraries stay at WARNING: below it they log request bodies and task arguments.
    "loggers": {
        **{name: {"level": LOG_LEVEL} for name in ("catchup", "events_app", "sessions_app", "summaries_app")},
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
    },
}
