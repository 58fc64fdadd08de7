from pathlib import Path

from django.conf import settings
from django.db import transaction

from annotator.corpus import services as corpus
from annotator.jobs.models import Kind
from annotator.jobs.services import enqueue_import
from annotator.projects.services import create_project

DATA = Path(__file__).parent / "data"
NAME = "Demo: equipment names (model-written and model-labelled)"
GUIDELINES = """\
Each note names equipment by a word with several meanings. Choose the catalogue entry that the writer meant.

- Press the **digit** of the right candidate. Its description tells it from its namesakes.
- Press **N** twice for equipment that the catalogue lacks.
- Press **X** if the word names no equipment, as when a typhoon is a storm.
- Press **U** to undo, and **?** for the other keys.

The notes are fictional. The linker is retrained as you answer, and the dashboard shows its accuracy.
"""


def create_demo_once() -> None:
    """A marker in the data folder keeps a deleted demo from coming back."""
    marker = settings.DATA_DIR / "demo-created"
    if marker.exists():
        return
    with transaction.atomic():
        project = create_project(creator=None, name=NAME, budget=120, retrain_every=2, guidelines=GUIDELINES)
        with (DATA / "entities.jsonl").open("rb") as file:
            enqueue_import(Kind.IMPORT_KB, project, file, name="entities.jsonl")
        for role in ("test", "pool"):
            with (DATA / f"{role}.jsonl").open("rb") as file:
                corpus.start_import(project, file, name=f"{role}.jsonl", role=role)
    marker.touch()
