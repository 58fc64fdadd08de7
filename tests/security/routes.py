"""Who may call what. A new route, or a new method of one, is a new line here."""

from enum import Enum, auto


class Audience(Enum):
    ANYONE = auto()
    SIGNED_IN = auto()
    MEMBERS = auto()
    ADMINS = auto()
    SITE_ADMINS = auto()
    # Of an assignment or a token.
    OWNER = auto()


ANYONE, SIGNED_IN, MEMBERS, ADMINS, SITE_ADMINS, OWNER = Audience

API, PAGE = "/api/v1/", "/projects/{project_id}/"
PROJECT = f"{API}projects/{{project_id}}/"
ASSIGNMENT, JOB = f"{API}assignments/{{assignment_id}}/", f"{API}jobs/{{job_id}}/"

# By the start of the address and the rest of it. Outside the API, one audience holds for every method.
ROUTES = {
    "/": {
        "healthz": {"GET": ANYONE},
        "readyz": {"GET": ANYONE},
        "sign-in/": {"GET": ANYONE},
        "sign-out/": {"POST": ANYONE},
        "forgotten-password/": {"GET": ANYONE},
        "reset/{secret}/": {"GET": ANYONE},
        "join/{secret}/": {"GET": ANYONE},
        "setup/{token}/": {"GET": ANYONE},
        "": {"GET": SIGNED_IN},
        "account/": {"GET": SIGNED_IN},
        "accounts/": {"GET": SITE_ADMINS},
        "projects/new/": {"GET": SITE_ADMINS},
    },
    PAGE: {
        "": {"GET": MEMBERS},
        "label/": {"GET": MEMBERS},
        "dashboard/": {"GET": ADMINS},
        "insights/": {"GET": ADMINS},
        "review/": {"GET": ADMINS},
        "history/": {"GET": ADMINS},
        "data/": {"GET": ADMINS},
        "members/": {"GET": ADMINS},
        "export/": {"GET": ADMINS},
        "settings/": {"GET": ADMINS},
    },
    API: {
        "schema/": {"GET": ANYONE},
        "join/": {"POST": ANYONE},
        "forgotten-password/": {"POST": ANYONE},
        "reset/": {"POST": ANYONE},
        "account/": {"GET": SIGNED_IN, "POST": SIGNED_IN},
        "tokens/": {"GET": SIGNED_IN, "POST": SIGNED_IN},
        "tokens/{token_id}/": {"DELETE": OWNER},
        "accounts/": {"GET": SITE_ADMINS},
        "accounts/{user_id}/reset-link/": {"POST": SITE_ADMINS},
        "projects/": {"GET": SIGNED_IN, "POST": SITE_ADMINS},
        "project-imports/": {"GET": SITE_ADMINS, "POST": SITE_ADMINS},
    },
    ASSIGNMENT: {
        "": {"GET": OWNER},
        "answer/": {"PUT": OWNER},
        "document/": {"GET": OWNER},
        "mentions/": {"POST": OWNER},
    },
    JOB: {
        "": {"GET": ADMINS},
        "retry/": {"POST": ADMINS},
        "cancel/": {"POST": ADMINS},
        "download/": {"GET": ADMINS},
    },
    PROJECT: {
        "": {"GET": MEMBERS, "PATCH": ADMINS, "DELETE": ADMINS},
        "guidelines/": {"GET": MEMBERS},
        "next/": {"POST": MEMBERS},
        "undo/": {"POST": MEMBERS},
        "entities/": {"GET": MEMBERS},
        "answers/": {"GET": MEMBERS},
        "achievement/": {"GET": MEMBERS},
        "proposals/": {"GET": ADMINS, "POST": MEMBERS},
        "proposals/{proposal_id}/": {"PUT": ADMINS},
        "status/": {"GET": ADMINS},
        "setup/": {"GET": ADMINS},
        "jobs/": {"GET": ADMINS},
        "members/": {"GET": ADMINS, "POST": ADMINS},
        "members/{user_id}/": {"PATCH": ADMINS, "DELETE": ADMINS},
        "invitations/": {"GET": ADMINS, "POST": ADMINS},
        "invitations/{invitation_id}/": {"DELETE": ADMINS},
        "effort/": {"GET": ADMINS},
        "kb/": {"POST": ADMINS},
        "kb/download/": {"GET": ADMINS},
        "documents/": {"POST": ADMINS},
        "uploads/": {"GET": ADMINS, "POST": ADMINS},
        "uploads/{upload_id}/": {"DELETE": ADMINS},
        "uploads/{upload_id}/preview/": {"POST": ADMINS},
        "uploads/{upload_id}/import/": {"POST": ADMINS},
        "detection/": {"GET": ADMINS, "PATCH": ADMINS},
        "removed/": {"GET": ADMINS},
        "removed/{removed_id}/": {"PUT": ADMINS},
        "labels/": {"GET": ADMINS},
        "labels/{label_id}/decision/": {"PUT": ADMINS},
        "reviews/": {"GET": ADMINS},
        "agreement/": {"GET": ADMINS},
        "curve/": {"GET": ADMINS},
        "versions/": {"GET": ADMINS},
        "versions/{number}/predictions/": {"GET": ADMINS},
        "models/": {"GET": ADMINS},
        "fine-tuning/": {"GET": ADMINS, "POST": ADMINS},
        "forecast/": {"GET": ADMINS},
        "thresholds/": {"GET": ADMINS},
        "errors/": {"GET": ADMINS},
        "label-check/": {"GET": ADMINS, "POST": ADMINS},
        "explanations/": {"POST": ADMINS},
        "comparison/": {"GET": ADMINS, "POST": ADMINS},
        "exports/": {"POST": ADMINS},
        "link-text/": {"POST": ADMINS},
    },
}

CALLS = {
    (method, start + rest): audience
    for start, routes in ROUTES.items()
    for rest, methods in routes.items()
    for method, audience in methods.items()
}
