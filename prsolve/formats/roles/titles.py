"""The words by which a column's title tells its role."""

import re
import unicodedata
from functools import lru_cache

Words = tuple[str, ...]


def _vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


IDENTIFIER = _vocabulary(
    "id ids fid oid gid uid uuid guid suid objectid osmid geoid idx key code zip zipcode postcode plz sku "
    "serial phone unnamed pk"
)
"""A title with one of these words is an identifier's."""
NUMBERING = _vocabulary("no nr num number nummer index row seq sequence rank")
"""So is one that ends in one of these, unless the column holds measurements."""
NAME = _vocabulary("name names title nom nombre naam bezeichnung")
ENTITY = _vocabulary(
    "city town place location locality point node vertex stop site station store shop customer client kunde "
    "user account order patient subject sample item product member employee person student record ref "
    "country state region zone ort stadt ville variable address"
)
"""What rows are about. Alone, such a title is a name's."""
CLASS = _vocabulary("class label labels target cluster species group category variety type")
NOTE = _vocabulary("note notes comment comments remark remarks description desc date time timestamp wkt")

LATITUDE = _vocabulary("lat lats latitude lattitude latitud latitudine breitengrad breedtegraad")
LONGITUDE = _vocabulary("lon lons lng long longitude longtitude longitud longitudine langengrad lengtegraad")
PLANE_AXES = (
    *(("x", "y", "z"), ("xcoord", "ycoord", "zcoord"), ("xpos", "ypos", "zpos")),
    *(("easting", "northing", ""), ("eastings", "northings", ""), ("rechtswert", "hochwert", "")),
)
POSITION = _vocabulary(
    "point pos position coord coords coordinate location loc centroid center centre utm geo"
)
POINT_WEIGHT = _vocabulary(
    "weight weights population pop demand inhabitants residents people einwohner bedarf"
)
OPENING = _vocabulary("opening open fixed setup")
COST = _vocabulary("cost costs")

ENDS = (
    *(("source", "target"), ("from", "to"), ("u", "v"), ("tail", "head"), ("src", "dst"), ("i", "j")),
    *(("start", "end"), ("origin", "destination"), ("source", "destination"), ("orig", "dest")),
    *(("origin", "dest"), ("src", "dest"), ("source", "sink"), ("src", "tgt"), ("input", "target")),
    *(("von", "nach"), ("start", "ziel"), ("fromnode", "tonode"), ("fnode", "tnode"), ("row", "col")),
    *(("row", "column"), ("origen", "destino"), ("depart", "arrivee"), ("sender", "receiver")),
)
CLIENT = _vocabulary("client clients customer customers demand kunde")
SITE = _vocabulary("site sites facility depot warehouse store plant hub dc candidate")
EDGE_WEIGHT = _vocabulary(
    "weight weights w cost costs capacity value length distance dist km kilometers kilometres meters metres "
    "miles minutes seconds hours duration traveltime strength similarity affinity score count flow price bias "
    "coefficient coeff coupling q kosten gewicht lange entfernung distanz poids cout peso"
)
RANGES = (
    ("lo", "hi"),
    ("low", "high"),
    ("lower", "upper"),
    ("min", "max"),
    ("minimum", "maximum"),
    ("lb", "ub"),
)
HELD = _vocabulary("fixed hold held locked certain")
TIME = _vocabulary("time timestamp date datetime year created updated")

MEASURE = EDGE_WEIGHT | _vocabulary(
    "age height width depth size area volume mass income salary spend spending revenue sales amount rate ratio "
    "mean avg total temperature speed frequency recency year population feature feat dim pc var attr"
)
"""Words that show a column to hold a property of each row, and not the way to a place."""

_KNOWN = (
    *(IDENTIFIER, NUMBERING, NAME, ENTITY, CLASS, LATITUDE, LONGITUDE, POINT_WEIGHT, EDGE_WEIGHT, HELD),
    *PLANE_AXES,
    *ENDS,
    *RANGES,
)
_ALL_KNOWN = frozenset(word for words in _KNOWN for word in words) - {""}
_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=\D)(?=\d)|(?<=\d)(?=\D)")
_BRACKETS = re.compile(r"(?<=\S)\s*[(\[]([^)\]]*)[)\]]")


@lru_cache(4096)
def words_of(title: str) -> Words:
    """`stopLat`, `STOP_LAT` and `Stop lat (deg)` all give `("stop", "lat")`."""
    plain = "".join(each for each in unicodedata.normalize("NFKD", title) if not unicodedata.combining(each))
    return tuple(re.findall(r"[^\W_]+", _BOUNDARY.sub(" ", _BRACKETS.sub("", plain)).casefold()))


def unit_in(title: str) -> str:
    found = _BRACKETS.search(title)
    return found[1].strip().lower() if found else ""


def has_word(title: str, vocabulary: frozenset[str]) -> bool:
    return not vocabulary.isdisjoint(words_of(title))


def is_known_title(title: str) -> bool:
    return (
        has_word(title, _ALL_KNOWN)
        and not any(map(str.isdigit, title))
        or title.lower().startswith("unnamed")
    )


def is_identifier_title(title: str) -> bool:
    words = words_of(title)
    return not words or has_word(title, IDENTIFIER) or words[-1] in NUMBERING or title.endswith("#")


def is_opening_title(title: object) -> bool:
    words = words_of(str(title))
    return words == ("opening",) or (len(words) == 2 and words[0] in OPENING and words[1] in COST)


def paired(titles: list[str], first: str, second: str) -> list[tuple[int, int]]:
    """The pairs of columns whose titles are the same but for these two words."""
    positions = {words_of(title): column for column, title in reversed(list(enumerate(titles)))}
    partners = (
        (column, tuple(second if word == first else word for word in words))
        for words, column in positions.items()
        if first in words
    )
    return sorted((column, positions[words]) for column, words in partners if words in positions)
