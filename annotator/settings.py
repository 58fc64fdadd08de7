"""Django's settings. With nothing in the environment: SQLite in the user's data folder, and no Redis."""

from datetime import timedelta
from pathlib import Path

import environ
from platformdirs import user_data_dir

from annotator.public_url import origin_and_host
from annotator.secret_key import stored_secret_key
from modeling.errors import InputError
from modeling.formats.limits import MAX_FILE_BYTES

env = environ.Env()

DATA_DIR = Path(env.str("TIGHTLINK_DATA_DIR", "") or user_data_dir("tightlink")).expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)

REDIS_URL = env.str("REDIS_URL", "")
TRAIN_QUEUE = env.str("TIGHTLINK_TRAIN_QUEUE", "quick")
MAX_UPLOAD_BYTES = env.int("TIGHTLINK_MAX_UPLOAD_MB", MAX_FILE_BYTES // 2**20) * 2**20
LEASE_SECONDS = env.int("TIGHTLINK_LEASE_SECONDS", 60)
# How much of a large encoding or linking one worker takes at a time.
PART_CHARACTERS = env.int("TIGHTLINK_PART_CHARACTERS", 300_000)
PART_MENTIONS = env.int("TIGHTLINK_PART_MENTIONS", 5_000)
KEEP_VERSIONS = max(1, env.int("TIGHTLINK_KEEP_VERSIONS", 20))
KEEP_DAYS = env.int("TIGHTLINK_KEEP_DAYS", 30)

SECRET_KEY = env.str("TIGHTLINK_SECRET_KEY", "") or stored_secret_key(DATA_DIR)
ALLOWED_HOSTS = env.list("TIGHTLINK_ALLOWED_HOSTS", default=["127.0.0.1", "localhost", "[::1]"])
CSRF_TRUSTED_ORIGINS = env.list("TIGHTLINK_CSRF_ORIGINS", default=[])
PUBLIC_URL, _public_host = origin_and_host(env.str("TIGHTLINK_PUBLIC_URL", ""))
if PUBLIC_URL:
    ALLOWED_HOSTS.append(_public_host)
    CSRF_TRUSTED_ORIGINS.append(PUBLIC_URL)

_https = PUBLIC_URL.startswith("https://")
PROXIES = max(0, int(env.str("TIGHTLINK_PROXIES", "") or _https))
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if PROXIES else None
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _https
if _https:
    SECURE_SSL_REDIRECT = SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    SECURE_SSL_HOST = PUBLIC_URL.removeprefix("https://")
    SECURE_REDIRECT_EXEMPT = ["^(healthz|readyz)$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
# Pages give their scripts the CSRF token.
CSRF_COOKIE_HTTPONLY = True
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        **{name: ["'none'"] for name in ("default-src", "base-uri", "frame-ancestors")},
        **{name: ["'self'"] for name in ("script-src", "style-src", "img-src", "connect-src", "form-action")},
        "require-trusted-types-for": ["'script'"],
    }
}

SENDS_MAIL = bool(env.str("TIGHTLINK_EMAIL_URL", ""))
if SENDS_MAIL:
    if not PUBLIC_URL:
        raise InputError("Set TIGHTLINK_PUBLIC_URL too, so that the links in mails can lead to this server.")
    vars().update(env.email("TIGHTLINK_EMAIL_URL"))
    EMAIL_TIMEOUT = 10
    DEFAULT_FROM_EMAIL = env.str("TIGHTLINK_EMAIL_FROM", "") or f"Tightlink <tightlink@{_public_host}>"

if env.str("DATABASE_URL", ""):
    _database = env.db("DATABASE_URL")
else:
    _database = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "tightlink.sqlite3"}
if _database["ENGINE"] == "django.db.backends.sqlite3":
    # A deferred transaction that turns into a write fails at once when another writer is busy; an immediate
    # one waits its turn. FULL puts an answer on disk before it is acknowledged.
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    }
DATABASES = {"default": _database | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# With SQLite every process is on one host, and reads the same embedding cache.
SHARE_EMBEDDINGS = _database["ENGINE"] != "django.db.backends.sqlite3"
if _bucket := env.str("TIGHTLINK_S3_BUCKET", ""):
    _files = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "bucket_name": _bucket,
            "endpoint_url": env.str("TIGHTLINK_S3_ENDPOINT", "") or None,
            "location": env.str("TIGHTLINK_S3_PREFIX", "").strip("/"),
            "max_memory_size": 2**24,
        },
    }
else:
    _folder = Path(env.str("TIGHTLINK_FILES_DIR", "") or DATA_DIR / "files").expanduser()
    _folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    _files = {
        "BACKEND": "annotator.storage.SyncedFolder",
        "OPTIONS": {"location": _folder, "allow_overwrite": True},
    }
STORAGES = {
    "default": _files,
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "TIMEOUT": None,
        "OPTIONS": {"MAX_ENTRIES": 20_000},
    }
}

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "rest_framework",
    "drf_spectacular",
    "axes",
    "csp",
    "annotator.projects",
    "annotator.jobs",
    "annotator.kb",
    "annotator.corpus",
    "annotator.labeling",
    "annotator.training",
    "annotator.web",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "annotator.urls"

# A wheel holds templates/ and static/ inside this package, and a checkout beside it.
_package = Path(__file__).resolve().parent
_assets = _package if (_package / "templates").is_dir() else _package.parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"]
STATICFILES_FINDERS = ["django.contrib.staticfiles.finders.FileSystemFinder"]
WHITENOISE_USE_FINDERS = True

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "login"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
# Only that account from that client has to wait, and further tries do not prolong the wait, so a stranger
# cannot keep a colleague out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_CLIENT_IP_CALLABLE = "annotator.projects.signing_in.client_address"
AXES_LOCKOUT_CALLABLE = "annotator.web.accounts.throttled"
# The other fields of a failed form are stored. `next` may be an invitation's link.
AXES_SENSITIVE_PARAMETERS = ["username", "old_password", "new_password1", "new_password2", "next"]
AXES_VERBOSE = False
TIME_ZONE = "UTC"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotator.api.access.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["annotator.api.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "annotator.api.errors.render_error",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
    "UNICODE_JSON": False,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Tightlink",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "ENUM_NAME_OVERRIDES": {
        "MemberRole": "annotator.projects.models.Role",
        "JobKind": "annotator.jobs.models.Kind",
        "AnswerKind": "annotator.api.labeling.ANSWER_KINDS",
        "LabelKind": "annotator.api.review.LABEL_KINDS",
        "ProposalState": "annotator.kb.models.Proposal.State",
        "DocumentRole": "annotator.api.reading.ROLES",
        "FileFormat": "annotator.api.reading.FORMAT_NAMES",
        "ExportFormat": "annotator.training.exports.FORMATS",
        "Strategy": "modeling.settings.STRATEGIES",
    },
}

LOG_LEVEL = env.str("TIGHTLINK_LOG_LEVEL", "WARNING").upper()
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "filters": {"job": {"()": "annotator.logs.JobFilter"}},
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s%(job)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["job"]}},
    "root": {"handlers": ["stderr"], "level": LOG_LEVEL},
    "loggers": {"django.request": {"level": "ERROR"}, "waitress.queue": {"level": "ERROR"}},
}
