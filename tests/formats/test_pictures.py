"""A bright disc on a dark ground, in every kind of picture and with every kind of scribble."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

import prsolve

DISC = np.hypot(*np.mgrid[-20:20, -20:20]) < 12
GREY = np.where(DISC, 200, 40) + np.random.default_rng(0).integers(-8, 9, DISC.shape)


def strokes(mode, colours, width=3, smooth=True):
    canvas = Image.new(mode, (160, 160))
    for colour, line in zip(colours, ([(65, 70), (95, 90)], [(8, 12), (150, 20)])):
        ImageDraw.Draw(canvas).line(line, fill=colour, width=4 * width)
    return canvas.resize((40, 40), Image.LANCZOS if smooth else Image.NEAREST)


def disc_of(result):
    labels = np.array(list(result.solution.values())).reshape(result.input.shape)
    return labels == labels[tuple(length // 2 for length in labels.shape)]


@pytest.mark.parametrize(
    ("scribbles", "suffix", "labels"),
    [
        (strokes("RGBA", ["red", "blue"]), "png", ["#0000ff", "#ff0000"]),
        (strokes("RGBA", ["black", "white"]), "png", ["0", "255"]),
        (strokes("RGB", ["red", "lime"]), "png", ["#00ff00", "#ff0000"]),
        (strokes("RGB", ["red", "lime"], width=1), "png", None),
        (strokes("RGB", ["red", "lime"], width=5), "jpg", None),
        (strokes("L", [255, 128], width=4), "png", None),
        (strokes("L", [1, 2], width=1, smooth=False), "png", ["1", "2"]),
        (strokes("RGB", ["red", "blue"], smooth=False).quantize(), "png", ["#0000ff", "#ff0000"]),
    ],
)
def test_scribbles_make_no_extra_labels(scribbles, suffix, labels, tmp_path):
    scribbles.save(tmp_path / f"scribbles.{suffix}")
    result = prsolve.solve(GREY, seeds=tmp_path / f"scribbles.{suffix}")
    assert len(result.input.labels) == 2 and labels in (None, result.input.labels)
    assert (disc_of(result) == DISC).all()


@pytest.mark.parametrize("neighbourhood", [4, 8])
@pytest.mark.parametrize(
    "pixels",
    [
        GREY.astype(np.uint8),
        (GREY + 30_000).astype(np.uint16),
        np.dstack([GREY, GREY // 2, 255 - GREY]).astype(np.uint8),
    ],
)
def test_from_the_command_line_to_labels_margins_and_a_map(pixels, neighbourhood, tmp_path, cli):
    photo, scribbles, labels, proof = (
        tmp_path / name for name in ("a.png", "s.png", "labels.png", "proof.json")
    )
    Image.fromarray(pixels).save(photo)
    strokes("RGBA", ["red", "blue"]).save(scribbles)
    reading = ("--seeds", scribbles, "--neighbourhood", neighbourhood, "--json")
    answer = cli(
        "certify",
        photo,
        *reading,
        "--gamma",
        1.1,
        "-o",
        labels,
        "--certificate",
        proof,
        "--plot",
        tmp_path / "map.png",
    )
    assert (np.asarray(Image.open(labels)) == np.where(DISC[..., None], (255, 0, 0), (0, 0, 255))).all()
    assert answer["shares"]["stable"] == len(answer["core"]["stable"]) / 1600 > 0.99
    assert cli("certify", photo, *reading, "--solution", labels)["audit"]["optimal"]
    cli("certify", photo, *reading, "-o", tmp_path / "margins.npy")
    margins = np.load(tmp_path / "margins.npy")
    assert margins.shape == (40, 40) and margins[20, 20] == np.inf and 1.1 < margins[20, 30] < np.inf
    scribbles.unlink()
    assert cli("verify", photo, proof, "--json")["valid"]


def test_a_volume(tmp_path):
    ball = np.linalg.norm(np.mgrid[-6:6, -7:7, -8:8], axis=0) < 4
    seeds = np.zeros(ball.shape, int)
    seeds[5:8, 6:9, 7:10], seeds[0] = 5, 300
    result = prsolve.certify(
        ball * 1.0, 1.1, seeds=seeds, contrast=2, plot=tmp_path / "map.png", output=tmp_path / "l.tif"
    )
    assert (disc_of(result) == ball).all() and set(result.solution.values()) == {"5", "300"}
    assert (result.instance.parse_solution(tmp_path / "l.tif") == result.raw_solution).all()


def test_weights_follow_contrast_unrounded():
    instance = prsolve.read(np.array([[0, 1, 4]]), seeds=np.array([[1, 0, 2]]), colour_weight=0)
    assert instance.weights.floats() == pytest.approx(1 + 99 * np.exp(-np.array([1, 9]) / 10), abs=1e-7)


@pytest.mark.parametrize(
    ("seeds", "message"),
    [
        (None, "needs --seeds"),
        (Image.new("L", (9, 9)), "shape"),
        (Image.new("RGB", (40, 40), "white"), "every pixel has a colour"),
    ],
)
def test_bad_scribbles(seeds, message):
    with pytest.raises(prsolve.InputError, match=message):
        prsolve.read(Image.fromarray(GREY.astype(np.uint8)), seeds=seeds, problem="multiway")
