"""Colour models, masks, spacing, volumes, and Potts models with infinite costs."""

from itertools import product

import nibabel
import numpy as np
import pytest

import prsolve
from prsolve.core.errors import InputError
from prsolve.report.summary import rows_of

DISC = np.square(np.indices((48, 48)) - 24).sum(axis=0) < 15**2
NOISY = DISC + np.random.default_rng(0).normal(0, 0.35, DISC.shape)
SEEDS = np.zeros(DISC.shape, int)
SEEDS[2, 5:40], SEEDS[24, 15:33] = 1, 2


def test_thin_scribbles_on_a_noisy_disc():
    result = prsolve.certify(NOISY, error="5%", seeds=SEEDS, draws=0)
    assert result.labels.shape == DISC.shape and ((result.labels == 2) == DISC).mean() > 0.98
    size = result.details.sizes[1]
    assert 0.9 * DISC.sum() < size.least <= size.size <= size.greatest < 1.1 * DISC.sum()
    assert "solution" not in vars(result) and prsolve.verify(NOISY, result)


def test_without_colours_the_collapse_is_pointed_out():
    result = prsolve.solve(
        NOISY + np.random.default_rng(1).normal(size=DISC.shape),
        seeds=SEEDS * (np.arange(48) % 24 < 4),
        colour_weight=0,
    )
    assert result.details.hardly_grown and "hardly grew" in dict(rows_of(result))["note"]


def test_a_nifti_volume_with_a_mask(tmp_path):
    affine, paths = (
        np.diag([0.5, 0.5, 3, 1]),
        [tmp_path / f"{name}.nii.gz" for name in ("ct", "seeds", "mask", "out")],
    )
    mask = np.ones((48, 48, 3), np.uint8)
    mask[40:] = 0
    for path, values in zip(paths, (NOISY, SEEDS.astype(np.int16), mask)):
        nibabel.save(
            nibabel.Nifti1Image(values if values.ndim == 3 else np.dstack([values] * 3), affine), path
        )
    result = prsolve.solve(
        paths[0], seeds=paths[1], mask=paths[2], output=paths[3], certificate=tmp_path / "c.json"
    )
    written = nibabel.load(paths[3])
    assert (written.affine == affine).all() and (written.get_fdata() == np.maximum(result.labels, 0)).all()
    assert (result.labels[40:] == -1).all() and result.details.sizes[1].size == 0.75 * (
        result.labels == 2
    ).sum()
    assert prsolve.verify(paths[0], tmp_path / "c.json").question["mask"] == "1152 pixels left out"
    nibabel.save(nibabel.Nifti1Image(mask, np.eye(4)), paths[2])
    with pytest.raises(InputError, match="elsewhere in space"):
        prsolve.read(paths[0], seeds=paths[1], mask=paths[2])


def test_spacing_weighs_a_boundary_by_its_area():
    seeds = np.zeros((4, 4), int)
    seeds[0], seeds[3] = 1, 2
    costs = [
        prsolve.solve(np.ones((4, 4)), seeds=seeds, spacing=each).objective for each in ("1,1", "4,1", (1, 4))
    ]
    assert costs == [400, 100, 400]


@pytest.mark.parametrize("seed", range(12))
def test_infinite_unary_costs_and_a_guide_against_enumeration(seed):
    rng, edges = (
        np.random.default_rng(seed),
        np.array([(0, 1), (1, 2), (3, 4), (4, 5), (0, 3), (1, 4), (2, 5)]),
    )
    unary = np.where(rng.random((6, 3)) < 0.4, np.inf, rng.integers(0, 9, (6, 3)))
    unary[np.arange(6), rng.integers(3, size=6)] = rng.integers(0, 9, 6)
    guide, weights = rng.random(6) if seed % 2 else None, rng.integers(1, 7, 7).astype(float)
    result = prsolve.certify(prsolve.Potts(unary, edges, weights, guide), 1.5, draws=0)
    if guide is not None:
        squares = np.square(np.diff(guide[edges])[:, 0])
        weights *= (1 + 99 * np.exp(-squares / (2 * squares.mean()))) / 100
    rows = np.array(list(product(range(3), repeat=6)))
    own, cuts = unary[np.arange(6), rows].sum(axis=1), rows[:, edges[:, 0]] != rows[:, edges[:, 1]]
    assert result.objective == pytest.approx((own + cuts @ weights).min(), abs=1e-5) and not result.refusals
    best = own + cuts @ (1.5 * weights) - 0.5 * (cuts * weights) @ cuts.T
    possible = rows[(best.diagonal() <= best.min(axis=1) + 1e-9) & np.isfinite(own)]
    assert (result.stable == (possible == result.labels).all(axis=0)).all()
    assert (result.fragile == ~result.stable).all()
