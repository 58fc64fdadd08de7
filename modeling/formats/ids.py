"""Ties the ids of a labelled file to those of the knowledge base."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote

from modeling.errors import InputError
from modeling.formats import values
from modeling.formats.faults import shown
from modeling.formats.options import ReadOptions
from modeling.formats.source import Findings


@dataclass(frozen=True)
class Ids:
    known: Collection[str] | None
    merged: Mapping[str, str]
    options: ReadOptions
    findings: Findings

    def resolve(self, value: object, what: str) -> str | None:
        """The KB's id for a label or candidate, or None if it has none and the user allows that."""
        if self.known is not None and type(value) is str and value in self.known:
            return value  # Checked when the KB was read; a corpus has hundreds of thousands of these.
        id = values.identifier(value, what)
        if self.known is None or id in self.known:
            return id
        if id in self.merged:
            self.findings.counts["Former ids that were followed to their entity"] += 1
            return self.merged[id]
        match = self._respelt(id)
        if match and self.options.match_ids:
            counted = "Ids matched to the knowledge base despite another prefix"
            if not self.findings.counts[counted]:
                self.findings.notes.append(f"{shown(id)} was read as {shown(match)}.")
            self.findings.counts[counted] += 1
            return match
        if self.options.unknown_ids != "refuse":
            self.findings.counts["Ids that the knowledge base lacks"] += 1
            return None
        hint = self.options.hint
        if match:
            advice = f"has {shown(match)}, so choose to match ids whatever their prefix{hint('--match-ids')}"
        elif "|" in id:
            advice = 'has no such id; name several entities as "entities": […]'
        else:
            advice = f"has no such id; add it, or choose what becomes of unknown ids{hint('--unknown-ids')}"
        raise InputError(f"{what} {shown(id)} is unknown: the knowledge base {advice}")

    def _respelt(self, id: str) -> str | None:
        """The one entity whose id differs only by an address or a prefix."""
        whole, bare = self._by_spelling
        name, local = _spellings(id)
        if name in whole:
            return whole[name]
        if local in whole:
            return whole[local]
        # GO:0000001 is not CL:0000001: a number means nothing under another prefix.
        return None if local.isdigit() and local != name else bare.get(local)

    @cached_property
    def _by_spelling(self) -> tuple[dict[str, str | None], dict[str, str | None]]:
        """None stands for a spelling that several entities share."""
        indexes: tuple[dict[str, str | None], dict[str, str | None]] = {}, {}
        for id in self.known or ():
            for index, spelling in zip(indexes, _spellings(id), strict=True):
                index[spelling] = None if spelling in index else id
        return indexes


def compact(iri: str) -> str:
    """An OBO Foundry address as the id that the ontology's OBO edition has."""
    found = re.fullmatch(r"https?://purl\.obolibrary\.org/obo/([A-Za-z]+)_(\w+)", iri)
    return f"{found[1]}:{found[2]}" if found else iri


def last_part(iri: str) -> str:
    return unquote(re.split("[/#]", iri.rstrip("/#"))[-1])


def _spellings(id: str) -> tuple[str, str]:
    """An id without its address, and without its prefix as well."""
    id = compact(id.strip())
    name = (last_part(id) if "://" in id else id).replace(" ", "_")
    prefix, colon, local = name.partition(":")
    return (f"{prefix.upper()}:{local}", local) if colon else (name, name)
