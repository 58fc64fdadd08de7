"""SKOS vocabularies and OWL ontologies."""

import re
from collections import Counter
from collections.abc import Iterator

from modeling.errors import InputError
from modeling.formats.faults import Place, listed, shown
from modeling.formats.ids import compact, last_part
from modeling.formats.readers.obo import OBSOLETE
from modeling.formats.source import Format, Json, Source
from modeling.formats.triples import BLANK, RDF, Node, Value, is_rdf, nodes_of, texts

_NAMESPACES = {
    "rdf": RDF,
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "xl": "http://www.w3.org/2008/05/skos-xl#",
    "dct": "http://purl.org/dc/terms/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "obo": "http://purl.obolibrary.org/obo/",
    "oio": "http://www.geneontology.org/formats/oboInOwl#",
    "schema": "http://schema.org/",
    "foaf": "http://xmlns.com/foaf/0.1/",
}
_KEYS = {
    "type": "rdf:type",
    "preferred": "skos:prefLabel xl:prefLabel",
    "label": "rdfs:label schema:name foaf:name xl:literalForm",
    "alias": "skos:altLabel skos:hiddenLabel xl:altLabel xl:hiddenLabel schema:alternateName obo:IAO_0000118 "
    "oio:hasExactSynonym oio:hasNarrowSynonym oio:hasBroadSynonym oio:hasRelatedSynonym",
    "definition": "skos:definition obo:IAO_0000115",
    "comment": "rdfs:comment skos:scopeNote dct:description dc:description schema:description",
    "parent": "skos:broader rdfs:subClassOf",
    "child": "skos:narrower",
    "deprecated": "owl:deprecated",
    "successor": "dct:isReplacedBy obo:IAO_0100001",
    "former": "dct:replaces oio:hasAlternativeId",
    "same": "owl:equivalentClass owl:sameAs skos:exactMatch",
}


def _iri(short: str) -> str:
    prefix, name = short.split(":")
    return _NAMESPACES[prefix] + name


_PROPERTIES = {_iri(short): key for key, shorts in _KEYS.items() for short in shorts.split()}
_CONCEPTS = {_iri("skos:Concept")}
_CLASSES = {_iri("owl:Class"), _iri("rdfs:Class"), _iri("owl:DeprecatedClass")}
_INDIVIDUALS = {_iri("owl:NamedIndividual"), _iri("owl:Thing")}
_BUILT_IN = tuple(_NAMESPACES[prefix] for prefix in ("rdf", "rdfs", "owl", "skos", "xl"))


def _entities(source: Source) -> Iterator[tuple[Place, Json]]:
    nodes = nodes_of(source, _PROPERTIES)
    _resolve_references(nodes)
    subjects = _subjects(nodes, source)
    language = _language([nodes[subject] for subject in subjects], source)
    _record_merges(nodes, source)
    names: dict[str, str] = {}

    def name_of(subject: str) -> str:
        if subject not in names:
            names[subject] = _name(subject, nodes.get(subject, {}), language)
        return names[subject]

    for subject in subjects:
        node = nodes[subject]
        if _is_obsolete(node):
            source.count(OBSOLETE)
            continue
        own = _in(language, node, "preferred", "label")
        if not own:
            labelled = "preferred" in node or "label" in node
            source.count(f"Entities named {'in another language' if labelled else 'after their address'}")
        parents = [
            parent
            for parent in texts(node, "parent") + ([] if _is_a(node, _CONCEPTS) else texts(node, "type"))
            if not parent.startswith((BLANK, *_BUILT_IN))
        ]
        yield (
            shown(subject),
            {
                "id": compact(subject),
                "name": name_of(subject),
                "description": " ".join(_in(language, node, "definition") or _in(language, node, "comment")),
                "aliases": [
                    alias for alias in own + _in(language, node, "alias") if alias != name_of(subject)
                ],
                "types": [name_of(parent) for parent in parents],
            },
        )


def _resolve_references(nodes: dict[str, Node]) -> None:
    """Gives a SKOS-XL label's text to its concept, and a narrower concept its parent."""
    for subject, node in nodes.items():
        for key in node.keys() & {"preferred", "alias"}:
            node[key] = [
                text
                for value in node[key]
                for text in (
                    nodes.get(value.text, {}).get("label", [])[:1] if value.language is None else [value]
                )
            ]
        for child in texts(node, "child"):
            nodes.get(child, {}).setdefault("parent", []).append(Value(subject, None))


def _subjects(nodes: dict[str, Node], source: Source) -> list[str]:
    """The concepts, or else the classes; and the individuals if asked for or if there is nothing else."""
    named = {subject: node for subject, node in nodes.items() if not subject.startswith((BLANK, *_BUILT_IN))}
    if concepts := [subject for subject, node in named.items() if _is_a(node, _CONCEPTS)]:
        return concepts
    classes = dict.fromkeys(subject for subject, node in named.items() if _is_a(node, _CLASSES))
    individuals = [
        subject for subject, node in named.items() if subject not in classes and _is_individual(node, classes)
    ]
    if source.options.individuals or not classes:
        return [*classes, *individuals]
    source.count(
        f"Individuals, left out unless asked for{source.options.hint('--individuals')}", len(individuals)
    )
    return list(classes)


def _is_a(node: Node, types: set[str]) -> bool:
    return not types.isdisjoint(texts(node, "type"))


def _is_individual(node: Node, classes: dict[str, None]) -> bool:
    types = texts(node, "type")
    if _is_a(node, _INDIVIDUALS) or any(type in classes for type in types):
        return True
    labelled = "preferred" in node or "label" in node
    return labelled and not classes and not any(type.startswith(_BUILT_IN) for type in types)


def _is_obsolete(node: Node) -> bool:
    return (
        any(flag.strip().lower() in ("true", "1") for flag in texts(node, "deprecated"))
        or _iri("owl:DeprecatedClass") in texts(node, "type")
        or _iri("oio:ObsoleteClass") in texts(node, "parent")
    )


def _record_merges(nodes: dict[str, Node], source: Source) -> None:
    targets: dict[str, set[str]] = {}
    for subject, node in nodes.items():
        if _is_obsolete(node) or "successor" in node:
            pairs = [(subject, new) for new in texts(node, "successor") or texts(node, "same")]
        else:
            pairs = [(other, subject) for other in texts(node, "same")]
        for old, new in pairs + [(old, subject) for old in texts(node, "former")]:
            if not old.startswith(BLANK):
                targets.setdefault(compact(old), set()).add(compact(new))
    source.findings.merged |= {old: new.pop() for old, new in targets.items() if len(new) == 1}


def _language(nodes: list[Node], source: Source) -> str:
    """The one asked for, or else English unless another has over twice as many names."""
    tags = [value.language for node in nodes for key in ("preferred", "label") for value in node.get(key, ())]
    counts = Counter(tag.partition("-")[0] for tag in tags if tag)
    languages = sorted(counts, key=lambda tag: (-counts[tag] * (2 if tag == "en" else 1), tag != "en", tag))
    source.findings.languages += languages
    asked = source.options.language.lower().replace("_", "-")
    if asked and languages and asked.partition("-")[0] not in counts:
        raise InputError(f"there are no names in the language {shown(asked)}, only in {listed(languages)}")
    language = asked or next(iter(languages), "en")
    if len(languages) > 1:
        source.note(f"Read the names in {shown(language)}, of {listed(languages)}.")
    return language


def _in(language: str, node: Node, *keys: str) -> list[str]:
    """The texts in the language, then those in its other variants, then those that state none."""
    family = language.partition("-")[0]
    values = [
        value
        for key in keys
        for value in node.get(key, ())
        if value.language is not None and value.language.partition("-")[0] in (family, "")
    ]
    values.sort(key=lambda value: (value.language != language, not value.language))
    return list(dict.fromkeys(value.text for value in values))


def _name(subject: str, node: Node, language: str) -> str:
    labels = (
        _in(language, node, "preferred")
        or _in(language, node, "label")
        or _in("en", node, "preferred", "label")
        or sorted(texts(node, "preferred") or texts(node, "label"))
    )
    if labels:
        return labels[0]
    if compact(subject) != subject:
        return compact(subject)
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", last_part(subject))


FORMAT = Format("rdf", "SKOS or OWL", (".ttl", ".rdf", ".owl", ".nt", ".n3", ".xml"), is_rdf, _entities)
