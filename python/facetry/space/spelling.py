"""Which texts mean the same."""

import unicodedata

#: The folded words and the numbers that mean true or false.
TRUTHS: dict[object, bool] = {"true": True, "yes": True, 1: True, "false": False, "no": False, 0: False}


def tidy(text: str) -> str:
    """The text without padding, and with each accent joined to its letter."""
    return unicodedata.normalize("NFC", text.strip().strip("\0"))


def folded(text: str) -> str:
    """A key that spellings of one word share. A single letter keeps its case, which in a code can matter."""
    text = unicodedata.normalize("NFKC", tidy(text))
    if text.endswith(".") and text[:-1].isalpha():
        text = text[:-1]
    return text.casefold() if len(text) > 1 else text


def name_key(name: str) -> str:
    """A key that is equal for `Loan Amount`, `loan_amount` and `loanAmount`."""
    return "".join(sign for sign in folded(name).casefold() if sign not in " _-")
