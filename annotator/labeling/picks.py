"""What is frozen into a pick, how many opinions it gets, and the state that its assignments give it."""

from collections.abc import Sequence

from annotator.kb import services as kb
from annotator.labeling.models import Assignment, Pick
from annotator.projects.models import Project
from modeling.hashing import stable_rank

PASSAGE_MARGIN = 400
SEARCHED_CANDIDATES = 9


def passage(text: str, start: int, end: int) -> dict[str, str]:
    """The text around a mention, without the words that the margins cut through."""
    before, after = text[max(0, start - PASSAGE_MARGIN) : start], text[end : end + PASSAGE_MARGIN]
    if start > PASSAGE_MARGIN:
        before = before[before.find(" ", 0, 40) + 1 :]
    if end + PASSAGE_MARGIN < len(text) and (space := after.rfind(" ", -40)) > 0:
        after = after[:space]
    return {"before": before, "mention": text[start:end], "after": after}


def searched_candidates(project: Project, mention: str) -> list[str]:
    """For a mention that no worker has prepared."""
    return [entity.id for entity in kb.search(project, mention, SEARCHED_CANDIDATES)]


def chance(pick: Pick, purpose: str) -> float:
    """A number from 0 up to 1 that is fixed by the mention."""
    return stable_rank(0, purpose, *pick.passage.values()) / 2**63


def opinions_wanted(project: Project, pick: Pick) -> int:
    return 2 if chance(pick, "second") < project.second_opinion_share else 1


def choose_second_opinions(project: Project) -> None:
    """Applies a new share to the mentions already handed out. Call it with the project locked."""
    for pick in project.picks.filter(origin=Pick.Origin.SELECTED).exclude(state=Pick.State.QUEUED):
        if pick.opinions != (wanted := opinions_wanted(project, pick)):
            pick.opinions = wanted
            update_state(pick)


def update_state(pick: Pick, assignments: Sequence[Assignment] | None = None) -> None:
    """A pick's state follows from those of its assignments, which are read unless all are given."""
    states = [assignment.state for assignment in assignments or pick.assignments.all()]
    answers, held = states.count(Assignment.State.ANSWERED), Assignment.State.OPEN in states
    if answers or pick.decision_id:
        pick.state = Pick.State.ANSWERED
    else:
        pick.state = Pick.State.HELD if held else Pick.State.RETURNED
    pick.awaits_second = 0 < answers < pick.opinions and not held and not pick.decision_id
    pick.save(update_fields=["state", "opinions", "awaits_second"])
