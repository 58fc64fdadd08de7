"""Finding mentions in raw text: by the knowledge base's aliases, by linked strings, and by a token model."""

from collections.abc import Iterable
from dataclasses import replace

from modeling.candidates.detection_settings import DetectionSettings, cased, identity
from modeling.candidates.name_matching import NameMatcher
from modeling.formats.limits import MAX_MENTION_LENGTH
from modeling.progress import Progress, silent
from modeling.records import Document, Entity, Mention
from modeling.text import unqualified

DEFAULTS = DetectionSettings()


class Detector:
    def __init__(
        self, entities: Iterable[Entity], settings: DetectionSettings = DEFAULTS, device: str = "auto"
    ) -> None:
        aliases = (name for e in entities for name in (e.name, unqualified(e.name), *e.aliases))
        names = [*settings.linked, *(aliases if settings.aliases else ())]
        self._finders = [NameMatcher(names, proper_names=settings.proper_names).spans]
        if settings.model:
            from modeling.candidates.token_model import TokenModel

            self._finders.append(TokenModel(settings.model, settings.model_types, device).spans)
        self._excluded = set(map(identity, settings.excluded))
        self._rejected = set(map(cased, settings.rejected))

    def complete(self, documents: Iterable[Document], progress: Progress = silent) -> list[Document]:
        """The documents, with mentions detected in those that came without any."""
        completed = list(documents)
        for number, document in enumerate(completed):
            if document.mentions is None:
                progress("Finding mentions", number / len(completed))
                completed[number] = replace(document, mentions=self.find(document.text))
        return completed

    def find(self, text: str) -> tuple[Mention, ...]:
        """The longest matches from left to right, which never overlap."""
        found = {span for finder in self._finders for span in finder(text)}
        mentions: list[Mention] = []
        for start, end in sorted(found, key=lambda span: (span[0], -span[1])):
            if (not mentions or start >= mentions[-1].end) and self._allowed(text[start:end]):
                mentions.append(Mention(start, end))
        return tuple(mentions)

    def _allowed(self, string: str) -> bool:
        return (
            len(string) <= MAX_MENTION_LENGTH
            and identity(string) not in self._excluded
            and cased(string) not in self._rejected
        )
