"""The parts of a score in the user's words: what each of the model's many features is evidence of."""

TITLES = {
    "name": "The mention is spelt like its name",
    "meaning": "The mention means much the same",
    "context": "The nearby words fit its description",
    "document": "The document’s topic fits",
    "company": "The other mentions point to it",
    "prominence": "It is the usual or best-known choice",
    "memory": "Experts chose it for similar mentions",
    "word_pairs": "Word pairs learnt from labels",
    "completion": "Word pairs guessed by completion",
    "resemblance": "It is like those chosen in similar passages",
    "other": "Other evidence",
}

# The first group that shares a word with a feature's name takes it, so a new feature usually finds its place.
_WORDS = {
    "memory": "label labelled nearest close vote memory same_string same_string_and_topic",
    "company": "company kin neighbours coherence",
    "prominence": "prior popularity popular cited given count length",
    "document": "document section topic",
    "context": "context adjacent near shared mention",
    "meaning": "profile passage description meaning string_name string_alias",
    "name": "name alias similarity spelling stems initials prefix head form string exact",
}


def group_of(feature: str) -> str:
    terms = {feature, *feature.split("_")}
    return next((group for group, words in _WORDS.items() if not terms.isdisjoint(words.split())), "other")
