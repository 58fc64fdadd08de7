"""Search over names, aliases, ids and descriptions that forgives case, accents, plurals and one typo."""

import math
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from rapidfuzz import fuzz
from tantivy import Document, Index, Occur, Query, Schema, SchemaBuilder

from modeling.records import Entity
from modeling.text import fold

MAX_WORDS = 12
MAX_LETTERS = 100
# Among namesakes the better known come first: each tenfold popularity adds this much to a score.
FAME_WEIGHT = 1.5
FAME_LEVELS = 9
CLOSE_ALIAS = 70


def _schema() -> Schema:
    builder = SchemaBuilder()
    builder.add_text_field("id", stored=True, tokenizer_name="raw")
    builder.add_text_field("whole", tokenizer_name="raw", index_option="basic")
    builder.add_text_field("names", tokenizer_name="whitespace", index_option="freq")
    builder.add_text_field("about", tokenizer_name="whitespace", index_option="freq")
    builder.add_text_field("fame", tokenizer_name="raw", index_option="basic")
    return builder.build()


SCHEMA = _schema()


def build_index(folder: Path, entities: Iterable[Entity]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    writer = Index(SCHEMA, str(folder), reuse=False).writer(heap_size=64_000_000, num_threads=1)
    for entity in entities:
        names = dict.fromkeys(fold(name) for name in (entity.name, *entity.aliases, entity.id))
        document = Document()
        document.add_text("id", entity.id)
        for name in names:
            document.add_text("whole", name.replace(" ", ""))
        document.add_text("names", " ".join(dict.fromkeys(" ".join(names).split())))
        document.add_text("about", fold(" ".join((entity.description, *entity.types))))
        document.add_text("fame", str(min(FAME_LEVELS, int(math.log10(1 + (entity.popularity or 0))))))
        writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()


def index_files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.iterdir() if file.suffix != ".lock")


def stamp_of(folder: Path) -> tuple[int, ...]:
    """It changes when any file of the index is touched."""
    return tuple(file.stat().st_ctime_ns for file in index_files(folder))


@lru_cache(maxsize=8)
def open_index(folder: Path, stamp: tuple[int, ...]) -> Index:
    index = Index.open(str(folder))
    index.config_reader(reload_policy="manual")
    return index


def _clauses(field: str, text: str, weight: float) -> list[Query]:
    """The same text counts most, then one that begins with it, then one a typo away."""

    def near(distance: int, prefix: bool, share: float) -> Query:
        query = Query.fuzzy_term_query(SCHEMA, field, text, distance=distance, prefix=prefix)
        return Query.const_score_query(query, weight * share)

    clauses = [near(0, False, 1), near(0, True, 0.4)]
    if len(text) >= 3:
        clauses.append(near(1, False, 0.5))
    if len(text) >= 5:
        clauses += [near(1, True, 0.1), near(2, False, 0.1)]
    if len(text) >= 6:
        # A plural that changes the ending, such as "batteries" for "battery".
        stem = Query.fuzzy_term_query(SCHEMA, field, text[:-3], distance=1)
        clauses.append(Query.const_score_query(stem, weight * 0.05))
    return clauses


def _anywhere(word: str) -> Query:
    """The word or its beginning, in a name or in the description."""
    fields = [
        Query.fuzzy_term_query(SCHEMA, field, word, distance=0, prefix=True) for field in ("names", "about")
    ]
    return Query.boolean_query([(Occur.Should, query) for query in fields])


def _fame(level: int) -> tuple[Occur, Query]:
    famous = Query.term_query(SCHEMA, "fame", str(level), index_option="basic")
    return Occur.Should, Query.const_score_query(famous, FAME_WEIGHT * level)


def matching_alias(entity: Entity, text: str) -> str | None:
    """The alias that is most like the text, if it is close and the name is less so."""
    wanted = fold(text[: MAX_WORDS * MAX_LETTERS])
    scores = {name: fuzz.ratio(wanted, fold(name)) for name in (entity.name, *entity.aliases)}
    best = max(scores, key=scores.__getitem__)
    return best if best != entity.name and scores[best] >= CLOSE_ALIAS else None


def search_index(folder: Path, text: str, limit: int) -> list[str]:
    """Entity ids, best first. The text is never parsed, so no character in it has a meaning."""
    words = [word[:MAX_LETTERS] for word in fold(text).split()[:MAX_WORDS]]
    clauses = [Query.boost_query(Query.term_query(SCHEMA, "id", text.strip()), 20)]
    if words:
        clauses += _clauses("whole", "".join(words)[:MAX_LETTERS], 30)
    for word in words:
        clauses += _clauses("names", word, 6)
        clauses.append(Query.term_query(SCHEMA, "names", word, index_option="freq"))
        clauses.append(Query.boost_query(Query.term_query(SCHEMA, "about", word, index_option="freq"), 0.5))
    if len(words) > 1:
        every_word = Query.boolean_query([(Occur.Must, _anywhere(word)) for word in words])
        clauses.append(Query.const_score_query(every_word, 15))
    searcher = open_index(folder, stamp_of(folder)).searcher()
    matching = Query.boolean_query([(Occur.Should, clause) for clause in clauses])
    query = Query.boolean_query([(Occur.Must, matching), *map(_fame, range(1, FAME_LEVELS + 1))])
    return [searcher.doc(address)["id"][0] for _, address in searcher.search(query, limit, count=False).hits]
