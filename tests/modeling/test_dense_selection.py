import numpy as np

from modeling.learning import select
from modeling.selection.dense import cluster_centres
from modeling.settings import Settings

# Three clusters far apart, of 3, 5 and 7 points. Rows 1, 5 and 11 lie at their centres.
POINTS = np.array(
    [
        [x + step, y]
        for x, y, reach in [(0, 0, 1), (900, 0, 2), (0, 900, 3)]
        for step in range(-reach, reach + 1)
    ],
    float,
)


def test_it_takes_the_point_nearest_each_centre_largest_cluster_first():
    assert cluster_centres(POINTS, 3, taken=0, seed=0) == [(11, 7), (5, 5), (1, 3)]


def test_a_cluster_that_holds_a_label_is_passed_over():
    largest_first = POINTS[::-1]
    assert cluster_centres(largest_first, 2, taken=1, seed=0) == [(9, 5), (13, 3)]


def test_identical_points_still_give_distinct_picks():
    assert sorted(row for row, _ in cluster_centres(np.ones((5, 2)), 4, taken=1, seed=0)) == [1, 2, 3, 4]


def test_a_mention_is_its_context_vector_plus_the_mean_of_its_candidates(demo, demo_labels):
    spans = list(demo_labels)
    examples, profiles = demo.examples(spans), demo.featurizer.comparison.vectors.profiles
    lists = np.split(examples.pairs.entities, examples.pairs.offsets[1:-1])
    points = examples.views.context_vector + [profiles[entities].mean(axis=0) for entities in lists]
    nearest = np.linalg.norm(points - points.mean(axis=0), axis=1).argmin()

    (pick,) = select(demo, spans, 1, Settings(strategy="dense"), labels={})

    assert pick.span == spans[nearest]
