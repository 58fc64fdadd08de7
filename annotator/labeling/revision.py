"""What a revised knowledge base does to a project's labels and candidates. No label is ever rewritten."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property

from annotator.corpus import services as corpus
from annotator.kb import services as kb
from annotator.kb.models import FormerEntity, Proposal
from annotator.labeling import removed, review
from annotator.labeling.models import Answer, Decision, Pick, Review
from annotator.projects.models import Project
from modeling.records import Entity, Span

Fate = FormerEntity.Fate
BATCH = 500


class Revision:
    """Making one reads the documents, which needs no lock: only an import changes them."""

    def __init__(self, project: Project, entities: Sequence[Entity], merged: Mapping[str, str]) -> None:
        self._project = project
        self._ids = {entity.id for entity in entities}
        self._uploaded = {entity.id for entity in entities if not entity.proposed}
        self._merged = {key: successor for key, successor in merged.items() if successor in self._uploaded}
        self._imported, self._given = corpus.uses_of_other_ids(project, self._ids)

    @cached_property
    def _proposals(self) -> dict[str, Proposal]:
        return {p.key: p for p in self._project.proposals.all() if p.key not in self._uploaded}

    @cached_property
    def _open_picks(self) -> list[Pick]:
        handed_out = self._project.picks.exclude(state=Pick.State.QUEUED)
        waiting = handed_out.exclude(state=Pick.State.ANSWERED, awaits_second=False)
        return list(waiting.only("project", "candidates"))

    @cached_property
    def _former(self) -> list[FormerEntity]:
        imported: dict[str, list[Span]] = {}
        for key, spans in self._imported.items():
            target = self._proposals[key].merged_into if key in self._proposals else key
            imported.setdefault(target, []).extend(spans)
        verdicts = [
            *Answer.objects.filter(assignment__project=self._project).values_list("entities", flat=True),
            *Decision.objects.filter(pick__project=self._project).values_list("entities", flat=True),
        ]
        labelled = {key for keys in verdicts for key in keys} | imported.keys()
        labelled |= {proposal.merged_into for proposal in self._proposals.values()}
        offered = self._given | {key for pick in self._open_picks for key in pick.candidates}
        gone = (labelled | offered) - self._ids - self._proposals.keys() - {""}

        named = sorted(gone & labelled)
        batches = (named[at : at + BATCH] for at in range(0, len(named), BATCH))
        names = {entity.id: entity.name for batch in batches for entity in kb.find(self._project, batch)}
        earlier = {entity.key: entity for entity in self._project.former_entities.defer("imported")}
        return [
            FormerEntity(
                project=self._project,
                key=key,
                name=names.get(key, key),
                labelled=key in labelled,
                imported=imported.get(key, []),
                **self._fate(key, earlier.get(key)),
            )
            for key in sorted(gone)
        ]

    def _fate(self, key: str, earlier: FormerEntity | None) -> dict[str, str]:
        """The file has the last word. What was settled before holds for as long as its successor lives on."""
        if key in self._merged:
            return {"fate": Fate.MERGED, "successor": self._merged[key]}
        if earlier:
            successor = self._merged.get(earlier.successor, earlier.successor)
            if not successor or successor in self._uploaded or successor in self._proposals:
                return {"fate": earlier.fate, "successor": successor}
        return {"fate": Fate.REMOVED}

    def outcome(self) -> dict[str, int]:
        """How many labels follow a merged id, and how many wait for review and on how many entities."""
        fates = {entity.key: entity.fate for entity in self._former if entity.labelled}
        places = removed.labels_naming(self._project, (e for e in self._former if e.labelled))
        labels: Counter[str] = Counter()
        for key, spans in places.items():
            labels[fates[key]] += len(spans)
        return {
            "followed_labels": labels[Fate.MERGED],
            "withheld_labels": labels[Fate.REMOVED],
            "removed_entities": sum(fates[key] == Fate.REMOVED for key in places),
        }

    def apply(self) -> None:
        """Call it, and `outcome`, under the lock that publishes the knowledge base and before it does."""
        project, former = self._project, self._former
        project.former_entities.all().delete()
        FormerEntity.objects.bulk_create(former, batch_size=BATCH)

        successors = {entity.key: entity.successor for entity in former}
        for key in self._proposals.keys() & self._merged.keys():
            successors[key] = self._merged[key]
            project.proposals.filter(key=key).update(state=Proposal.State.MERGED, merged_into=successors[key])
        for pick in self._open_picks:
            if not successors.keys().isdisjoint(pick.candidates):
                followed = filter(None, (successors.get(key, key) for key in pick.candidates))
                pick.candidates = list(dict.fromkeys(followed))
                pick.save(update_fields=["candidates"])
        for dispute in project.reviews.filter(cause=Review.Cause.DISAGREEMENT, decision=None):
            review.refresh(project, dispute.pick)
