"""Which texts stand for an entity when it is encoded."""

from collections.abc import Sequence
from dataclasses import dataclass

from modeling.records import Entity

PASSAGE_WORDS = 40
PASSAGES = 5
ALIASES = 8
# Extra views are for retrieval, and cost an encoder pass each: a large KB gets fewer for each entity.
EXTRA_VIEWS = 30_000


@dataclass(frozen=True)
class EntityTexts:
    """A name and a profile for each entity, then further views: aliases and later passages."""

    names: list[str]
    profiles: list[str]
    aliases: list[list[str]]
    passages: list[list[str]]

    def flat(self) -> list[str]:
        extra = [text for views in (*self.aliases, *self.passages) for text in views]
        return self.names + self.profiles + extra


def entity_texts(entities: Sequence[Entity]) -> EntityTexts:
    described = [_passages(entity) for entity in entities]
    return EntityTexts(
        names=[entity.name for entity in entities],
        profiles=[passages[0] for passages in described],
        aliases=_within_budget([list(entity.aliases[:ALIASES]) for entity in entities]),
        passages=_within_budget([passages[1:] for passages in described]),
    )


def _passages(entity: Entity) -> list[str]:
    """The description in pieces, each of which says whose it is."""
    words = entity.description.split()[: PASSAGE_WORDS * PASSAGES]
    pieces = [" ".join(words[start : start + PASSAGE_WORDS]) for start in range(0, len(words), PASSAGE_WORDS)]
    named = [piece if piece.startswith(entity.name) else f"{entity.name}: {piece}" for piece in pieces]
    return named or [", ".join([entity.name, *entity.types[:3]])]


def _within_budget(views: list[list[str]]) -> list[list[str]]:
    most = max(map(len, views), default=0)
    while most and sum(min(len(texts), most) for texts in views) > EXTRA_VIEWS:
        most -= 1
    return [texts[:most] for texts in views]
