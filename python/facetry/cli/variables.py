"""`--var NAME=DOMAIN`: a space, spelled on the command line."""

import re
from collections.abc import Sequence
from typing import Any

from facetry import exact
from facetry.cli.options import DOMAINS
from facetry.errors import InputError
from facetry.space import Space


def parse_space(declarations: Sequence[str]) -> Space:
    """The space of the variables, in the order given."""
    domains: dict[str, Any] = {}
    for declaration in declarations:
        name, equals, domain = (part.strip() for part in declaration.partition("="))
        if not (name and equals and domain):
            raise InputError(f"--var {declaration}: expected NAME=DOMAIN, with a domain such as {DOMAINS}")
        if name in domains:
            raise InputError(f"--var declares {name} twice")
        domains[name] = _domain(domain, declaration)
    return Space(domains)


def _domain(text: str, declaration: str) -> Any:
    if text.lower() in ("bool", "boolean"):
        return bool
    if text.lower() in ("int", "integer"):
        return None, None
    if ".." in text:
        return _range(text, declaration)
    if "," not in text:
        raise InputError(f"--var {declaration}: expected a domain such as {DOMAINS}")
    names = [name.strip() for name in text.split(",") if name.strip()]
    whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,99}", name) for name in names)
    return [int(name) for name in names] if whole else names


def _range(text: str, declaration: str) -> tuple[Any, ...]:
    ends, colon, step = text.partition(":")
    parts = [part.strip() for part in ends.split("..", 1)] + [step.strip()] * bool(colon)
    for part in parts:
        # In 0...5 the third dot could be a slip, or the start of .5.
        if part and (exact.number(part) is None or "..." in ends):
            raise InputError(
                f"--var {declaration}: expected numbers in a range such as 0..120 or 0..99.99:0.01"
            )
    places = max(len(match) for match in ["", *re.findall(r"\.([0-9]+)(?:\s|$)", " ".join(parts))])
    if places and not colon:
        parts.append(f"1e-{places}")  # 0..99.99 counts in hundredths
    return tuple(part or None for part in parts)
