"""Which column holds which field: guessed from the headings or the cells, and corrected by the user."""

import re
from collections.abc import Sequence
from statistics import fmean

from modeling.errors import InputError
from modeling.formats.faults import listed, shown
from modeling.formats.options import ReadOptions
from modeling.formats.source import Kind

Columns = dict[str, tuple[int, ...]]

# For each field, patterns for the `folded` headings that mean it, best first.
FIELDS: dict[Kind, dict[str, str]] = {
    "kb": {
        "id": "id entityid conceptid identifier qid cui code uri key iri classid termid identifiant",
        "name": "name entityname preferredname preferredlabel preflabel label title term preferredterm "
        "nom nombre nome naam bezeichnung",
        "description": "description definitions? desc summary gloss beschreibung descripción",
        "aliases": r"(alias(es)?|synonyme?s?|synonyme|alt(ernat(iv)?e)?(name|label)s?|othernames?|aka)\d*",
        "types": r"((entity|semantic)?types?|typeids|category|categories|class(es)?)\d*",
        "popularity": "popularity frequency freq count",
        "merged_ids": r"(merged|former|old|previous|alt)ids?\d*",
    },
    "documents": {
        "id": "id documentid docid document doc pmid",
        "text": "text documenttext content body passage sentence abstract",
        "role": "role",
        "start": "start startoffset startchar begin",
        "end": "end endoffset endchar stop",
        "mention": "mention mentiontext surface",
        "entity": "entity entities entityid kbid label",
    },
}
NEEDED: dict[Kind, tuple[str, ...]] = {"kb": ("id", "name"), "documents": ("text",)}
LISTS = ("aliases", "types", "merged_ids")

# Home-made headings, such as "person_id" and "Product name", say it in their last word.
_LAST_WORDS: dict[Kind, dict[str, str]] = {
    "kb": {
        "id": "id|code",
        "name": "name|label",
        "description": "description|definition",
        "aliases": "synonyms?|alias(es)?",
    },
    "documents": {"text": "text"},
}
_ID_LIKE = re.compile(r"\S*\d\S*")
_SENTENCE_LENGTH = 20


def folded(heading: str) -> str:
    """`Entity ID`, `entity_id` and `entity-id (required)` are one heading."""
    return re.sub(r"\(.*?\)|[\W_]", "", heading[:200].casefold())


def guessed(headings: Sequence[str], kind: Kind) -> Columns:
    spellings = [folded(heading) for heading in headings]
    columns: Columns = {}
    for field, patterns in FIELDS[kind].items():
        for pattern in map(re.compile, patterns.split()):
            if found := tuple(i for i, spelling in enumerate(spellings) if pattern.fullmatch(spelling)):
                columns[field] = found
                break
    for field, words in _LAST_WORDS[kind].items():
        ending = re.compile(rf"(?:[\W_]|(?<=[a-z])(?=[A-Z]))(?i:{words})\s*$")
        short = (i for i in _free(columns, len(headings)) if headings[i].strip().count(" ") < 3)
        free = (i for i in short if ending.search(headings[i][:200]))
        if field not in columns and (index := next(free, None)) is not None:
            columns[field] = (index,)
    return columns


def is_id_like(cell: str) -> bool:
    return bool(_ID_LIKE.fullmatch(cell.strip()[:100]))


def completed(columns: Columns, rows: Sequence[Sequence[str]], kind: Kind, *, headed: bool) -> Columns:
    """Adds what the cells give away: ids have digits, a name is next to its id, and texts are long."""
    cells = [[cell for cell in column if cell.strip()] for column in zip(*rows, strict=True)]
    columns = dict(columns)

    def take(field: str, candidates: Sequence[int]) -> None:
        free = set(_free(columns, len(cells)))
        if field not in columns and (found := [index for index in candidates if index in free]):
            columns[field] = (found[0],)

    filled = [index for index, column in enumerate(cells) if 2 * len(column) > len(rows)]
    ids = [index for index in filled if all(map(is_id_like, cells[index]))]
    wordy = [index for index in filled if index not in ids]
    lengths = {index: fmean(map(len, cells[index])) for index in wordy}
    long = sorted((index for index in wordy if lengths[index] >= _SENTENCE_LENGTH), key=lambda i: -lengths[i])
    if kind == "documents":
        take("text", long)
        take("id", [] if headed else [i for i in ids if i == 0 and len(set(cells[i])) == len(rows)])
    else:
        # Further right, a column with repeats is a category, and numbers under a heading are a measure.
        unique = [i for i in ids if len(set(cells[i])) == len(rows)]
        coded = [i for i in unique if not headed or any(map(str.isalpha, cells[i][0]))]
        take("id", [i for i in ids if i == 0 or i in coded])
        if "id" in columns:
            take("name", sorted(wordy, key=lambda index: abs(index - columns["id"][0] - 0.1)))
        take("description", [] if headed else long)
    return columns


def chosen(guess: Columns, headings: Sequence[str], kind: Kind, options: ReadOptions) -> Columns:
    """The user's choices, and the guess for the fields and columns that they leave open."""
    if unknown := [field for field in options.columns if field not in FIELDS[kind]]:
        raise InputError(f"there is no field {listed(unknown)}: the fields are {listed(FIELDS[kind])}")
    choices = {
        field: tuple(_position(column, headings) for column in options.columns_for(field))
        for field in options.columns
    }
    for field, indexes in choices.items():
        if len(indexes) > 1 and field not in LISTS:
            raise InputError(f'"{field}" takes one column, not {len(indexes)}')
    taken = {index for indexes in choices.values() for index in indexes}
    left = {
        field: tuple(index for index in indexes if index not in taken) for field, indexes in guess.items()
    }
    return {field: indexes for field, indexes in (left | choices).items() if indexes}


def _position(column: str, headings: Sequence[str]) -> int:
    if re.fullmatch("[0-9]{1,5}", column) and 1 <= int(column) <= len(headings):
        return int(column) - 1
    if column in headings:
        return headings.index(column)
    spellings = [folded(heading) for heading in headings]
    if folded(column) and folded(column) in spellings:
        return spellings.index(folded(column))
    have = f"they are {listed(headings)}" if any(headings) else f"number them from 1 to {len(headings)}"
    raise InputError(f"there is no column {shown(column)}: {have}")


def _free(columns: Columns, width: int) -> list[int]:
    taken = {index for indexes in columns.values() for index in indexes}
    return [index for index in range(width) if index not in taken]
