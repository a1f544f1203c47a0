"""Random damage to JSON data and to files, for the fuzz tests."""

import copy

JUNK = [
    None,
    True,
    -1,
    0,
    1,
    2**62,
    2**70,
    0.5,
    1e308,
    "",
    "0",
    "-1",
    "1/0",
    "3/2",
    "inf",
    "1e9999",
    [],
    [[]],
    {},
]
WORDS = [
    b"0",
    b"-1",
    b"nan",
    b"1e999",
    b"1" + b"0" * 12,
    b"x",
    b'"',
    b",",
    b";",
    b"\n",
    b"\t",
    b" ",
    b"\xff",
    b"#",
    b"0.5",
    b"",
]


def mutated(data, rng):
    """A copy with one value changed, dropped or repeated."""
    data = parent = copy.deepcopy(data)
    while True:
        key = rng.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
        value = parent[key]
        if not (isinstance(value, dict | list) and value and rng.random() < 0.93):
            break
        parent = value
    choice = rng.random()
    if type(value) in (int, float) and choice < 0.7:
        parent[key] = rng.choice([value + 1, value - 1, 2 * value, value // 2, -value, 0])
    elif choice < 0.8:
        parent[key] = copy.deepcopy(rng.choice(JUNK))
    elif choice < 0.9 or isinstance(parent, dict):
        del parent[key]
    else:
        parent.append(value)
    return data


def damaged(content, rng):
    """The bytes with a few spans replaced, or cut short."""
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(min(len(content), rng.choice([30, 10**6])) + 1)
        content = content[:start] + rng.choice(WORDS) + content[start + rng.choice([0, 1, 1, 2, 9, 10**6]) :]
    return content
