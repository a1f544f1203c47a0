"""One self-contained HTML page. Every text is escaped here, and nowhere else."""

import base64
import hashlib
import io
import warnings
from collections.abc import Iterable, Mapping
from html import escape
from typing import TYPE_CHECKING

from prsolve.core.files import PathLike, write_text
from prsolve.report.tables import Column, Listing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_ROWS = 2000

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; background: white; max-width: 1180px;
       margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.7rem; margin-bottom: .2rem }
h2 { font-size: 1.25rem; margin-top: 2.4rem; border-bottom: 1px solid #d8dee6 }
h3 { font-size: 1.05rem; margin: 1.8rem 0 .4rem }
p, figcaption { color: #4a5565 } li { margin: .3rem 0 }
.scroll { overflow-x: auto; margin: .6rem 0 }
table { border-collapse: collapse; font-size: 13.5px; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .6rem; text-align: right; white-space: nowrap }
th { border-bottom: 1px solid #8793a3 } .text { text-align: left }
th button { all: unset; cursor: pointer } th button:focus-visible { outline: 2px solid #0072b2 }
th[aria-sort=ascending]::after { content: " ▲" } th[aria-sort=descending]::after { content: " ▼" }
tbody tr:nth-child(even) { background: #f3f5f8 }
.figures { display: grid; gap: 1rem; grid-template-columns: repeat(auto-fill, minmax(min(100%, 460px), 1fr)) }
.figures.small { grid-template-columns: repeat(auto-fill, minmax(min(100%, 340px), 1fr)) }
.figures.whole { display: block; max-width: 760px }
pre { background: #f3f5f8; padding: .6rem; white-space: pre-wrap }
figure { margin: 0 } img { width: 100% } figcaption { font-size: 13px }
summary { cursor: pointer; font-weight: 600; margin-top: 2rem }
"""
_SCRIPT = """
for (const head of document.querySelectorAll("th")) head.addEventListener("click", () => {
  const body = head.closest("table").tBodies[0];
  const sign = head.ariaSort === "ascending" ? -1 : 1;
  for (const other of head.parentNode.cells) other.ariaSort = null;
  head.ariaSort = sign > 0 ? "ascending" : "descending";
  const order = (a, b) => {
    if (!a.textContent || !b.textContent) return !a.textContent - !b.textContent;
    const byValue = a.dataset.value - b.dataset.value;
    const byText = a.textContent.localeCompare(b.textContent, "en", {numeric: true});
    return sign * (isNaN(byValue) ? byText : byValue);
  };
  body.append(...[...body.rows].sort((a, b) => order(a.cells[head.cellIndex], b.cells[head.cellIndex])));
});
"""


def picture(figure: "Figure", caption: str, kind: str = "svg") -> str:
    """A Matplotlib figure, for `Page.figures`."""
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(buffer, format=kind)
    media = "image/svg+xml" if kind == "svg" else f"image/{kind}"
    source = f"data:{media};base64,{base64.b64encode(buffer.getvalue()).decode()}"
    text = escape(caption)
    return f'<figure><img src="{source}" alt="{text}"><figcaption>{text}</figcaption></figure>'


def _cell(column: Column, record: Mapping[str, object]) -> str:
    value, text = record.get(column.key), escape(column.cell(record))
    if column.is_text:
        return f'<td class="text">{text}</td>'
    return f'<td data-value="{value}">{text}</td>' if isinstance(value, int | float) else f"<td>{text}</td>"


class Page:
    def __init__(self, title: str) -> None:
        self._title = escape(title)
        self._parts = [f"<h1>{self._title}</h1>"]

    def heading(self, text: str, level: int = 2) -> None:
        self._parts.append(f"<h{level}>{escape(text)}</h{level}>")

    def paragraph(self, text: str) -> None:
        self._parts.append(f"<p>{escape(text)}</p>")

    def command(self, text: str) -> None:
        self._parts.append(f"<pre>{escape(text)}</pre>")

    def bullets(self, texts: Iterable[str]) -> None:
        self._parts.append("<ul>" + "".join(f"<li>{escape(text)}</li>" for text in texts) + "</ul>")

    def figures(self, pictures: Iterable[str], *, small: bool = False, whole: bool = False) -> None:
        self._parts.append(
            f'<div class="figures{" small" * small}{" whole" * whole}">{"".join(pictures)}</div>'
        )

    def table(self, listing: Listing, folded_as: str | None = None) -> None:
        columns, records = listing.filled, listing.records[:MAX_ROWS]
        head = "".join(
            f'<th class="{"text" * column.is_text}"><button>{escape(column.title)}</button></th>'
            for column in columns
        )
        body = "\n".join(
            f"<tr>{''.join(_cell(column, record) for column in columns)}</tr>" for record in records
        )
        html = f'<div class="scroll"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'
        if len(records) < len(listing.records):
            html += f"<p>These are the first {MAX_ROWS} of {len(listing.records)} rows; --csv writes all.</p>"
        self._parts.append(
            f"<details><summary>{escape(folded_as)}</summary>{html}</details>" if folded_as else html
        )

    def write(self, path: PathLike) -> None:
        digest = base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode()
        policy = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
        head = (
            '<!doctype html><html lang="en"><head><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
            f"<title>{self._title}</title><style>{_STYLE}</style></head><body>"
        )
        write_text(path, "\n".join([head, *self._parts, f"<script>{_SCRIPT}</script></body></html>\n"]))
