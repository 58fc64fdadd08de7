from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotator.prepared import Prepared
from annotator.projects.models import Project

NAMES = ["plain", "100%s", "it's", "%(x)s"]


def chosen(names, least, since):
    return Project.objects.filter(name__in=names, budget__gte=least, created_at__gt=since).order_by("id")


@pytest.mark.parametrize("least", [0, 2, 10**30])
def test_a_prepared_query_finds_what_its_queryset_finds(db, least):
    for budget, name in enumerate(NAMES):
        Project.objects.create(name=name, budget=budget)
    prepared = Prepared(chosen)
    for count in range(len(NAMES) + 1):
        for hours in (-1, 1):
            arguments = NAMES[:count], least, timezone.now() + timedelta(hours=hours)
            found, expected = prepared(*arguments), chosen(*arguments)
            assert [(p.key, p.created_at) for p in found] == [(p.key, p.created_at) for p in expected]


def test_a_cycle_makes_few_queries_and_none_reads_a_text(admin, expert, with_pool):
    expert.label(1)
    with CaptureQueriesContext(connection) as queries:
        expert.answer(expert.take())
    assert 10 < len(queries) <= 28
    assert not any('"corpus_document"."text"' in query["sql"] for query in queries)
