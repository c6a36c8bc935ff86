"""Which cells mean that a value is missing."""

from collections.abc import Collection

from facetry.space.spelling import tidy

# What statistics packages, databases and spreadsheets write for no value, in lower case.
MISSING = frozenset(
    {"", "?", "na", "n/a", "nan", "null", "<na>", "\\n"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)
# Among words these may be categories.
MISSING_AMONG_NUMBERS = MISSING | {"none", "missing", "n.a", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "."}


def missing_words(texts: Collection[str]) -> set[str]:
    """Those of a text column's distinct cells that stand for no value."""
    missing = {text for text in texts if tidy(text).lower() in MISSING}
    # Beside EU or ZA, NA is North America or Namibia.
    codes = [tidy(text) for text in texts if text not in missing]
    if any(len(code) == 2 and code.isupper() and code not in ("NO", "OK") for code in codes):
        return {text for text in missing if tidy(text) != "NA"}
    return missing
