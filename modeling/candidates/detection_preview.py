"""What detection finds most often, so that an admin can exclude the aliases that are common words."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from modeling.candidates.detection_settings import identity
from modeling.records import Document
from modeling.text import Language, fold

SAMPLES = 3
SAMPLE_CHARACTERS = 60
# Aliases of several words seldom match by chance. If this share of the matches of at least so many
# have capitals, the entities have proper names, and a word mostly seen in lower case is an ordinary one.
CAPITALISED_SHARE = 0.7
ENOUGH_PHRASES = 10
# In fewer documents than this, a name in lower case is more likely part of an address or a file name.
ENOUGH_DOCUMENTS = 5


@dataclass(frozen=True, slots=True)
class Sample:
    document: str
    before: str
    mention: str
    after: str


@dataclass(frozen=True, slots=True)
class FrequentString:
    """`string` is the commonest spelling, and is what to put in `DetectionSettings.excluded`."""

    string: str
    count: int
    documents: int
    common_word: bool
    samples: tuple[Sample, ...]


@dataclass(frozen=True, slots=True)
class Preview:
    documents: int
    mentions: int
    strings: tuple[FrequentString, ...]


def preview(documents: Iterable[Document], language: str = "en", limit: int = 100) -> Preview:
    """The most frequent strings among the documents' mentions, as `Detector.complete` leaves them."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    holders: Counter[str] = Counter()
    samples: dict[str, list[Sample]] = defaultdict(list)
    in_lower_case: dict[str, set[str]] = defaultdict(set)
    read = list(documents)
    for document in read:
        seen = set()
        for _, start, end in document.spans:
            key = identity(surface := document.text[start:end])
            spellings[key][" ".join(surface.split())] += 1
            if key not in seen and len(samples[key]) < SAMPLES:
                before = document.text[max(0, start - SAMPLE_CHARACTERS) : start]
                after = document.text[end : end + SAMPLE_CHARACTERS]
                samples[key].append(Sample(document.id, before, surface, after))
            if surface.islower():
                in_lower_case[key].add(document.id)
            seen.add(key)
        holders.update(seen)

    stop_words, proper_names = Language(language).stop_words, _proper_names(spellings.values())
    strings = []
    for key in sorted(spellings, key=lambda key: (-spellings[key].total(), key))[:limit]:
        [(string, _)] = spellings[key].most_common(1)
        common = (
            (len(key) == 1 and key.isascii())
            or key.isdigit()
            or (fold(string) in stop_words and not string.isupper())
            or (proper_names and string.islower() and len(in_lower_case[key]) >= ENOUGH_DOCUMENTS)
        )
        strings.append(FrequentString(string, spellings[key].total(), holders[key], common, (*samples[key],)))
    return Preview(len(read), sum(counts.total() for counts in spellings.values()), tuple(strings))


def _proper_names(spellings: Iterable[Counter[str]]) -> bool:
    phrases = [string for counts in spellings for string in counts.elements() if " " in string]
    capitalised = sum(not phrase.islower() for phrase in phrases)
    return len(phrases) >= ENOUGH_PHRASES and capitalised >= CAPITALISED_SHARE * len(phrases)
