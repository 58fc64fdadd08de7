"""What a backup holds.

Its rows fit the migrations that its manifest names. A restore builds that schema, loads the rows and then
migrates, so a change to the models needs nothing here. Only a change to this layout raises `VERSION`.
"""

from typing import Literal

from django.apps.registry import Apps
from django.db.models import Model
from pydantic import BaseModel

VERSION = 1
MANIFEST = "manifest.json"
# A session's key is a sign-in that anyone who reads the backup could use.
LEFT_OUT = ("sessions.session",)


class Table(BaseModel):
    columns: list[str]
    rows: int


class Heading(BaseModel):
    """What every version of the manifest has."""

    format: Literal["tightlink-backup"]
    version: int
    release: str


class Manifest(Heading):
    created_at: str
    # Each app's last migration.
    migrations: list[tuple[str, str]]
    tables: dict[str, Table]
    # Names in storage, and sizes in bytes.
    files: dict[str, int]

    def summary(self) -> str:
        projects, answers = (self.tables[name].rows for name in ("projects.project", "labeling.answer"))
        return f"projects: {projects:,}, answers: {answers:,}, files: {len(self.files):,}"


def table_member(label: str) -> str:
    return f"tables/{label}.jsonl"


def file_member(name: str) -> str:
    return f"files/{name}"


def models_of(registry: Apps) -> dict[str, type[Model]]:
    models = (model for model in registry.get_models(include_auto_created=True) if not model._meta.proxy)
    return {model._meta.label_lower: model for model in models if model._meta.label_lower not in LEFT_OUT}
