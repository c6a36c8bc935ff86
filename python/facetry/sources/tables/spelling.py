"""Which texts mean the same, and which mean that a value is missing."""

import unicodedata
from collections.abc import Collection

# What statistics packages, databases and spreadsheets write for no value, in lower case.
MISSING = frozenset(
    {"", "?", "na", "n/a", "nan", "null", "<na>", "\\n"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)
# Among words these may be categories.
MISSING_AMONG_NUMBERS = MISSING | {"none", "missing", "n.a", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "."}


def tidy(text: str) -> str:
    """The text without padding, and with each accent joined to its letter."""
    return unicodedata.normalize("NFC", text.strip().strip("\0"))


def folded(text: str) -> str:
    """A key that spellings of one word share. A single letter keeps its case, which in a code can matter."""
    text = unicodedata.normalize("NFKC", tidy(text))
    if text.endswith(".") and text[:-1].isalpha():
        text = text[:-1]
    return text.casefold() if len(text) > 1 else text


def missing_words(texts: Collection[str]) -> set[str]:
    """Those of a text column's distinct cells that stand for no value."""
    missing = {text for text in texts if tidy(text).lower() in MISSING}
    # Beside EU or ZA, NA is North America or Namibia.
    codes = [tidy(text) for text in texts if text not in missing]
    if any(len(code) == 2 and code.isupper() and code not in ("NO", "OK") for code in codes):
        return {text for text in missing if tidy(text) != "NA"}
    return missing


def name_key(name: str) -> str:
    """A key that is equal for `Loan Amount`, `loan_amount` and `loanAmount`."""
    return "".join(sign for sign in folded(name).casefold() if sign not in " _-")
