"""A column's cells, and what they mean: exact numbers or categories."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from facetry._core import Cells
from facetry.errors import InputError
from facetry.sources.tables.missing import MISSING_AMONG_NUMBERS, missing_words
from facetry.space.spelling import folded, tidy

# A column such as 2, 4, "more" is categorical if it has this few values and each word is this common.
MAX_MIXED_VALUES = 20
MIN_WORD_SHARE = 0.02
#: So many rows mostly rule out one decimal mark, which spares reading a long column twice.
_GLANCE_ROWS = 100

_CURRENCY = "[$£¥¢\u20a0-\u20bf]"
_UNIT = re.compile(
    rf"[-(\u2212]?({_CURRENCY}).*\d\)?|.*[\d)](?:\s*({_CURRENCY}|%|°[CF]?)|\s+([^\W\d_]\S{{0,5}}))"
)


@dataclass(frozen=True)
class Notation:
    """How a column writes numbers: its decimal mark, and a currency sign or unit beside the digits."""

    comma: bool = False
    unit: str = ""


@dataclass(frozen=True, eq=False)
class Numbers:
    """Exact decimals with at most `places` digits after the mark. `floats` are the nearest doubles."""

    floats: NDArray[np.float64]
    places: int
    cells: Cells
    notation: Notation

    def units(self, places: int | None = None) -> NDArray[Any]:
        """Each value times `10**places`, rounded down (exact by default), as int64 or else as objects."""
        places = self.places if places is None else places
        units = self.cells.units(self.notation.comma, self.notation.unit, places)
        return np.array(units, dtype=object) if isinstance(units, list) else units


@dataclass(frozen=True, eq=False)
class Categories:
    """Row `i` holds `names[codes[i]]`. The names are sorted; `respelled` maps rarer spellings to them."""

    names: tuple[str, ...]
    codes: NDArray[np.intp]
    respelled: dict[str, str]


@dataclass(frozen=True, eq=False)
class Column:
    """A named column. `cells` is the original text, and `rows` has each cell's row number."""

    name: str
    cells: Cells
    rows: NDArray[np.intp]
    #: None for a column of categories.
    notation: Notation | None

    @cached_property
    def missing(self) -> NDArray[np.bool_]:
        """Which rows have no value."""
        if self.notation is None:
            texts, codes = self.cells.distinct()
            words = missing_words(texts)
            return np.array([text in words for text in texts], dtype=bool)[codes]
        return np.isnan(self.floats) & ~_words(self.cells, self.floats)

    @property
    def floats(self) -> NDArray[np.float64]:
        """The nearest doubles; NaN where a cell is no number."""
        return self._numbers.floats

    @property
    def only_numbers(self) -> bool:
        """Whether every cell is a number."""
        return self.notation is not None and not np.isnan(self.floats).any()

    def values(self) -> Numbers | Categories:
        """What the cells mean. A missing value, or a word among numbers, is an error that names its row."""
        return self.categories() if self.notation is None else self.numbers()

    def numbers(self) -> Numbers:
        """The cells as numbers."""
        self._refuse(self.missing, "has no value")
        self._refuse(np.isnan(self.floats), "is not a number")
        return self._numbers

    def categories(self) -> Categories:
        """The cells as words. Spellings that differ only in case or padding become the commonest of them."""
        self._refuse(self.missing, "has no value")
        texts, codes = self.cells.distinct()
        spellings: Counter[str] = Counter()
        for text, count in zip(texts, np.bincount(codes).tolist(), strict=True):
            spellings[tidy(text)] += count
        commonest: dict[str, str] = {}
        usual = {text: commonest.setdefault(folded(text), text) for text, _ in spellings.most_common()}
        indices = {name: index for index, name in enumerate(sorted(commonest.values()))}
        recoded = np.array([indices[usual[tidy(text)]] for text in texts], dtype=np.intp)[codes]
        return Categories(
            tuple(indices), recoded, {text: name for text, name in usual.items() if text != name}
        )

    def select(self, mask: NDArray[np.bool_]) -> "Column":
        """The rows where the mask is true."""
        return replace(self, cells=self.cells.select(mask), rows=self.rows[mask])

    @cached_property
    def _numbers(self) -> Numbers:
        notation = self.notation or Notation()
        return Numbers(*self.cells.numbers(notation.comma, notation.unit), self.cells, notation)

    def _refuse(self, faulty: NDArray[np.bool_], fault: str) -> None:
        if faulty.any():
            first, others = int(faulty.argmax()), int(faulty.sum()) - 1
            cell = self.cells[first].strip()
            shown = f" ({cell[:40]!r})" if cell else ""
            more = f", nor in {others:,} more row{'s' * (others > 1)}" if others else ""
            raise InputError(f"column {self.name!r} {fault} in row {self.rows[first]}{shown}{more}")


def readings(name: str, cells: Cells, rows: NDArray[np.intp]) -> list[Column]:
    """The column as categories, or under each decimal mark that reads the most cells, the point first."""
    unit = _unit(cells)
    point, comma = (Column(name, cells, rows, Notation(mark, unit)) for mark in (False, True))
    if point.only_numbers and not comma.select(np.arange(len(cells)) < _GLANCE_ROWS).only_numbers:
        return [point]
    lead = int(np.isnan(comma.floats).sum()) - int(np.isnan(point.floats).sum())
    best = [point, comma] if lead == 0 else [point if lead > 0 else comma]
    return best if _are_numbers(cells, best[0].floats) else [Column(name, cells, rows, None)]


def _unit(cells: Cells) -> str:
    sample = (_UNIT.fullmatch(cells[row].strip()[:60]) for row in range(min(len(cells), 20)))
    units = {match[match.lastindex or 0] for match in sample if match}
    return units.pop() if len(units) == 1 else ""


def _words(cells: Cells, floats: NDArray[np.float64]) -> NDArray[np.bool_]:
    """The rows that hold neither a number nor a sign for a missing one."""
    words = np.isnan(floats)
    if words.any():
        texts, codes = cells.select(words).distinct()
        words[words.copy()] = np.array([folded(text) not in MISSING_AMONG_NUMBERS for text in texts])[codes]
    return words


def _are_numbers(cells: Cells, floats: NDArray[np.float64]) -> bool:
    numbers = floats[~np.isnan(floats)]
    if len(numbers) == 0:
        return False
    words = _words(cells, floats)
    if not words.any():
        return True
    rarest_word = np.bincount(cells.select(words).distinct()[1]).min()
    if len(np.unique(numbers)) <= MAX_MIXED_VALUES and rarest_word >= max(2, MIN_WORD_SHARE * len(cells)):
        return False
    return bool(len(numbers) >= words.sum())
