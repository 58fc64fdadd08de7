"""Random selection, the baseline that the other strategies must beat."""

from modeling.selection.pool import Pick, Pool


def uniform(pool: Pool, count: int) -> list[Pick]:
    return [Pick(span, "Was drawn at random.") for span in pool.spans[pool.taken : pool.taken + count]]
