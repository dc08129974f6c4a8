"""The search for descriptors, against one in double precision."""

import cv2
import lockon
import numpy as np
import pytest
from harness import assert_same
from scipy.spatial.distance import cdist

KINDS = [
    ("l2", "float32"),
    ("l1", "float32"),
    ("l2", "uint8"),
    ("l1", "uint8"),
    ("hamming", "uint8"),
]


def distances_of(query, train, norm, mask=None):
    if norm == "hamming":
        query, train = np.unpackbits(query, axis=1), np.unpackbits(train, axis=1)
    table = cdist(
        query.astype(float), train.astype(float), "euclidean" if norm == "l2" else "cityblock"
    )
    return table if mask is None else np.where(mask, table, np.inf)


def nearest(table, k, limit=np.inf):
    table = np.pad(
        np.where(table <= limit, table, np.inf), [(0, 0), (0, k)], constant_values=np.inf
    )
    indices = np.argsort(table, 1, kind="stable")[:, :k]
    distances = np.take_along_axis(table, indices, 1)
    return np.where(distances < np.inf, indices, -1).astype("int32"), distances.astype("float32")


def assert_found(found, expected, note=None):
    assert_same(found[0], expected[0], 0, note)
    np.testing.assert_allclose(found[1], expected[1], rtol=2e-7, err_msg=str(note))


def random_sets(on, dtype):
    length = on.pick([1, 3, 32, 61, 64, 128, 200])
    query, train = [on.image(dtype, 1, (on.pick([1, 2, 33, 70, 200]), length)) for _ in "qt"]
    train[-1] = train[0]
    return query, train


@pytest.mark.parametrize(("norm", "dtype"), KINDS)
def test_k_nearest(on, norm, dtype):
    for _ in on.rounds(8):
        query, train = random_sets(on, dtype)
        mask = on.pick([None, on.image("uint8", 1, (len(query), len(train))) & 1])
        k = on.pick([1, 2, 5, 80])
        expected = nearest(distances_of(query, train, norm, mask), k)
        assert_found(on(lockon.match, query, train, k, norm, mask=mask), expected, (query.shape, k))


@pytest.mark.parametrize(("norm", "dtype"), KINDS)
def test_radius_ratio_and_mutual(on, norm, dtype):
    for _ in on.rounds(4):
        query, train = random_sets(on, dtype)
        mask = on.image("uint8", 1, (len(query), len(train))) & 3
        table = distances_of(query, train, norm, mask)
        limit = np.quantile(distances_of(query, train, norm), 0.2) * 1.0000001
        found = on(lockon.match, query, train, None, norm, max_distance=limit, mask=mask)
        assert_found(found, nearest(table, (table <= limit).sum(1).max(), limit))

        best = nearest(table, 1)[0][:, 0]
        two = np.sort(np.pad(table, [(0, 0), (0, 1)], constant_values=np.inf), 1)
        indices, _ = on(lockon.match, query, train, norm=norm, ratio=0.937, mask=mask)
        assert_same(indices[:, 0], np.where(two[:, 0] < 0.937 * two[:, 1], best, -1))
        indices, _ = on(lockon.match, query, train, norm=norm, mutual=True, mask=mask)
        assert_same(indices[:, 0], np.where(table.argmin(0)[best] == range(len(query)), best, -1))


def test_agrees_with_opencv(on):
    query, train = on.image("float32", 1, (90, 64)), on.image("float32", 1, (150, 64))
    pairs = cv2.BFMatcher(cv2.NORM_L2, crossCheck=True).match(query, train)
    indices, distances = on(lockon.match, query, train, mutual=True)
    assert [(i, j) for i, (j,) in enumerate(indices) if j >= 0] == [
        (p.queryIdx, p.trainIdx) for p in pairs
    ]
    np.testing.assert_allclose(distances[indices >= 0], [p.distance for p in pairs], rtol=1e-5)


@pytest.mark.parametrize("scale", [1e-25, 1, 1e4, 1e25])
def test_near_twins_with_large_norms(on, scale):
    center = on.random.normal(0, 1, 128) + 1000
    query, train = [
        np.float32((center + on.random.normal(0, 1e-3, (n, 128))) * scale) for n in (40, 150)
    ]
    assert_found(on(lockon.match, query, train, 2), nearest(distances_of(query, train, "l2"), 2))


def test_what_is_not_finite_matches_nothing(on):
    query, train = on.image("float32", 1, (9, 20)), on.image("float32", 1, (70, 20))
    query[1, 2] = train[3, 4] = np.nan
    query[5, 6] = train[7, 8] = np.inf
    for norm in ("l1", "l2"):
        assert_found(
            on(lockon.match, query, train, 3, norm), nearest(distances_of(query, train, norm), 3)
        )


def test_a_collection_is_one_set(on):
    query = on.image("uint8", 1, (40, 32))
    sets = [on.image("uint8", 1, (rows, 32)) for rows in (5, 0, 70, 1)]
    masks = [on.image("uint8", 1, (40, len(each))) & 1 for each in sets]
    table = distances_of(query, np.vstack(sets), "hamming", np.hstack(masks))
    which, indices, distances = on(
        lockon.match_collection,
        query,
        [*map(on.place, sets)],
        3,
        "hamming",
        masks=[*map(on.place, masks)],
    )
    assert_found((np.int32([0, 5, 5, 75])[which] + indices, distances), nearest(table, 3))


def test_batches_and_empty_sets(on):
    queries = on.image("float32", 1, (3 * 70, 16)).reshape(3, 70, 16, 1)
    for train in (queries[::-1].copy(), queries[1]):
        found = on(lockon.match, queries, train, 2)
        for i, query in enumerate(queries):
            table = distances_of(
                query[..., 0], np.broadcast_to(train, queries.shape)[i, ..., 0], "l2"
            )
            assert_found([part[i, ..., 0] for part in found], nearest(table, 2))
    some, none = queries[0, ..., 0], queries[0, :0, :, 0]
    assert on(lockon.match, none, some, 2)[0].shape == (0, 2)
    assert_found(on(lockon.match, some, none, mutual=True), nearest(np.zeros((70, 0)), 1))
    assert on(lockon.match, some, none, None)[0].shape == (70, 0)
