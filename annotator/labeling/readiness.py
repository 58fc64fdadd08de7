"""How far a project's set-up has come, and whether its candidates hold the right entities."""

from typing import Any

from annotator.corpus import services as corpus
from annotator.kb import services as kb
from annotator.labeling import series
from annotator.labeling.models import Answer, Assignment, Pick
from annotator.projects.models import Project, Role

# A warning needs this many labels, and more than this share of them missed.
ENOUGH_LABELS = 10
TOO_OFTEN = 0.2
LATEST_ANSWERS = 100


def checklist(project: Project) -> dict[str, Any]:
    current = series.current(project)
    imported = (current and current.candidate_check) or {"n": 0, "missed": 0}
    return {
        "kb": kb.current(project) is not None,
        "documents": corpus.stored(project).filter(role="pool").exists(),
        "guidelines": bool(project.guidelines.strip()),
        "experts": project.memberships.filter(role=Role.EXPERT).exists() or project.invitations.exists(),
        "answers": project.spent > 0,
        "imported_misses": _misses(imported["n"], imported["missed"]),
        "answer_misses": _answer_misses(project),
    }


def _answer_misses(project: Project) -> dict[str, Any]:
    """How often an expert had to search for an entity of the knowledge base."""
    linked = project.assignments.filter(
        state=Assignment.State.ANSWERED, answer__kind=Answer.Kind.ENTITY, pick__origin=Pick.Origin.SELECTED
    )
    proposed = set(project.proposals.values_list("key", flat=True))
    rows = linked.order_by("-answer").values_list("answer__entities", "pick__candidates")[:LATEST_ANSWERS]
    missed = [set(shown).isdisjoint(given) for given, shown in rows if proposed.isdisjoint(given)]
    return _misses(len(missed), sum(missed))


def _misses(n: int, missed: int) -> dict[str, Any]:
    return {"n": n, "missed": missed, "too_often": n >= ENOUGH_LABELS and missed > TOO_OFTEN * n}
