"""The pages, in a real browser."""

import csv
import shlex
import shutil

import pytest

import prsolve
from prsolve.report.plots import figure_of

HOSTILE = '=1+1 <img src=x onerror="document.title=1"> $x^$ & 東京'
QUIET = (
    "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"
)


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or pytest.skip("needs chromium on the PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=QUIET.split())
        yield browser
        browser.close()


@pytest.fixture
def visit(browser):
    """Opens a page, and holds it to loading nothing else and to drawing all its pictures without error."""

    def visit(path):
        page = browser.new_page(viewport={"width": 420, "height": 800})
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(path.as_uri())
        assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
        assert not errors
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 300)")
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        return page

    return visit


@pytest.fixture(scope="module")
def written(folder, tmp_path_factory):
    place = tmp_path_factory.mktemp("page")
    samples = place / f"{HOSTILE}.csv"
    prsolve.solve(folder / "fractional.stp", solver="isolating-cuts", output=samples)
    outputs = {"csv": place / "rows.csv", "html": place / "page.html"}
    sources = {HOSTILE: folder / "fractional.stp"}
    prsolve.compare(sources, solvers="ckr-lp,flip", samples=samples, jobs=1, **outputs)
    return outputs


def test_names_stay_text_in_the_csv(written):
    last = list(csv.DictReader(written["csv"].read_text(encoding="utf-8").splitlines()))[-1]
    assert (last["instance"], last["solver"]) == (f"'{HOSTILE}", f"'{HOSTILE}.csv")


def test_the_page_of_a_comparison(written, visit):
    page = visit(written["html"])
    assert page.title() == "3 solvers on 1 instance"
    assert page.locator("h3").inner_text().startswith(HOSTILE)
    assert "the relaxation was fractional" in page.locator("li").first.inner_text()
    captions = [caption.split()[0] for caption in page.locator("figcaption").all_inner_texts()]
    assert captions == ["Speed:", "Quality:", "Convergence:", "The", "The"]
    assert page.locator("img").count() == 5

    table = page.locator("table").first
    for first in ("160", "200"):
        table.get_by_role("button", name="best", exact=True).click()
        assert table.locator("tbody td").nth(2).inner_text() == first
    assert table.locator("tbody td").first.inner_text() == f"{HOSTILE}.csv"
    page.get_by_text("Every run").click()
    assert page.locator("details tbody tr:visible").count() == 7


def test_the_page_of_a_smoothed_analysis(visit, tmp_path):
    sweep = {"n": [10, 20], "sigma": [0.01, 0.1], "repeats": 3, "bound_time": 0, "jobs": 1}
    prsolve.smooth("tsp-uniform", distance="sqeuclidean", html=tmp_path / "page.html", **sweep)
    page = visit(tmp_path / "page.html")
    assert "The upper bound on the worst case is O(n⁴/σ²)" in page.locator("li").first.inner_text()
    assert page.locator("img").count() == 7
    chart = page.evaluate("atob(document.images[0].src.split(',')[1])")
    assert "upper bound on the worst case" in chart


def test_the_page_of_a_certification(visit, tmp_path):
    edges = [("a", HOSTILE, 10), (HOSTILE, "b", 11), ("b", "c", 30), ("c", "d", 1), ("d", "a", 30)]
    with (source := tmp_path / "my <b>roads.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("source", "target", "weight"), *edges])
    files = {"html": tmp_path / "answer.html", "certificate": tmp_path / "proof.json"}
    prsolve.certify(source, terminals="a,b", error="10%", draws=20, **files)
    page = visit(files["html"])
    assert page.title() == "How far the answer to my <b>roads.csv can be trusted"
    lines = page.locator("li").all_inner_texts()
    assert lines[0].startswith("At most") and lines[1].startswith("4 of 5 vertices keep their label")
    assert page.locator("img").count() == 1
    assert page.locator("tbody td").all_inner_texts()[:3] == [HOSTILE, "b", "a"]
    command = shlex.split(page.locator("pre").inner_text())
    assert command[:2] == ["prsolve", "verify"] and prsolve.verify(*(tmp_path / name for name in command[2:]))


@pytest.mark.parametrize("family", ["maxcut", "qubo"])
def test_the_legend_of_a_cut_fits_the_small_figure_of_a_comparison(family):
    figure = figure_of(prsolve.solve(prsolve.generate(family, 30)))
    figure.set_size_inches(5.4, 4.3)
    figure.draw_without_rendering()
    box = figure.legends[0].get_window_extent()
    assert 0 <= box.x0 < box.x1 <= figure.bbox.x1
