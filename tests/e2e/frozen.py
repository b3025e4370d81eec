"""Compares a reply with the one that an earlier release gave. Members may be added, but not lost or changed.

A frozen reply is JSON in which a placeholder stands for each value that may differ:

    "<string>", "<number>", "<boolean>"    any value of that type
    "<any>"                                any value
    ["<some>", A, B]                       a list with an item that matches A, and an item that matches B
"""

import json

SOME = "<some>"
ANY = "<any>"
_PLACEHOLDERS = {str: "<string>", int: "<number>", float: "<number>", bool: "<boolean>"}


def shape_of(value):
    """The value's members and their types, without their values."""
    if isinstance(value, dict):
        return {name: shape_of(member) for name, member in value.items()}
    if isinstance(value, list):
        return [SOME, *{json.dumps(shape): shape for shape in map(shape_of, value)}.values()]
    return _PLACEHOLDERS.get(type(value), ANY)


def differences(frozen, seen, path=""):
    """One message for each part of `frozen` that `seen` lacks or contradicts."""
    if isinstance(frozen, dict) and isinstance(seen, dict):
        lost = [f"{path}.{name} is missing" for name in frozen if name not in seen]
        return lost + [line for name in frozen if name in seen
                       for line in differences(frozen[name], seen[name], f"{path}.{name}")]
    if isinstance(frozen, list) and isinstance(seen, list):
        if frozen[:1] == [SOME]:
            return [f"{path} has no item like {wanted}" for wanted in frozen[1:]
                    if all(differences(wanted, item) for item in seen)]
        if len(frozen) != len(seen):
            return [f"{path} has {len(seen)} items, not {len(frozen)}"]
        return [line for index, pair in enumerate(zip(frozen, seen)) for line in differences(*pair, f"{path}[{index}]")]
    kind = _PLACEHOLDERS.get(type(seen))
    if frozen == ANY or (kind and frozen == kind) or (frozen == seen and _PLACEHOLDERS.get(type(frozen)) == kind):
        return []
    return [f"{path} is {seen!r}, not {frozen!r}"]
