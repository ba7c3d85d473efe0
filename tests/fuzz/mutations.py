"""Changes to a transcript that keep most of its structure, so that they reach deep into a reader."""

import json
from copy import deepcopy

VALUES = [
    *(None, True, False, 0, -1, 2, 2**31, 2**63, 10**30, 1.5, -1e308),
    *("", " ", "\0", "\udcb2", "{", "{}", "[]", "0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59Z"),
    *([], {}, [None], [[]], [{}], [""], {"": {}}),
]


def places(value):
    """Every container in a value, with each of its keys."""
    found, pending = [], [value]
    while pending:
        container = pending.pop()
        for key in container if isinstance(container, dict) else range(len(container)):
            found.append((container, key))
            if isinstance(container[key], dict | list):
                pending.append(container[key])
    return found


def mutate(data, pick, text, words):
    """`pick(n)` gives a number below n, `text()` any text, and `words` the strings that the reader knows."""
    records = [json.loads(line) for line in data.splitlines()]

    def choose(items):
        return items[pick(len(items))]

    def somewhere():
        return choose(places(choose(records)) or [({"": None}, "")])

    for _ in range(1 + pick(8)):
        container, key = somewhere()
        other, other_key = somewhere()
        match pick(9):
            case 0:
                container[key] = deepcopy(choose(VALUES))
            case 1:
                container[key] = choose(words) + text()
            case 2:
                container[key] = deepcopy(other[other_key])
            case 3:
                del container[key]
            case 4 if isinstance(container, dict):
                container[choose(words)] = deepcopy(choose([*VALUES, other[other_key]]))
            case 5:
                records.insert(pick(len(records)), deepcopy(choose(records)))
            case 6:
                records.insert(pick(len(records)), records.pop(pick(len(records))))
            case 7 if len(records) > 1:
                del records[pick(len(records))]
            case 8 if values := [each[key] for each, name in places(records) if name == key]:
                container[key] = deepcopy(choose(values))  # such as another record's id
    data = b"".join(json.dumps(record).encode() + b"\n" for record in records)
    if pick(6) == 5:
        start = pick(len(data))
        data = data[:start] + text().encode(errors="replace") + data[start + pick(200) :]
    return data
