import random
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from facetry.errors import InputError, InputTypeError
from facetry.sources.tables import Numbers, read_table, table
from gmpy2 import mpq

CLEAN = "income,ratio,région,approved\n52000,0.25,north,yes\n31000,-1.5,süd,no\n7800,0.125,north,no\n"
MEANING = {
    "income": [52000, 31000, 7800],
    "ratio": [mpq(1, 4), mpq(-3, 2), mpq(1, 8)],
    "région": ["north", "süd", "north"],
    "approved": ["yes", "no", "no"],
}
SEMICOLONS = CLEAN.replace(",", ";")
COMMAS = SEMICOLONS.replace(".", ",")


def meaning(source, **options):
    def exact(values):
        if isinstance(values, Numbers):
            return [mpq(units, 10**values.places) for units in values.units().tolist()]
        return [values.names[code] for code in values.codes]

    return {column.name: exact(column.values()) for column in read_table(source, **options).columns}


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        path = tmp_path / "table.csv"
        path.write_bytes(text.encode(encoding))
        return path

    return save


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        SEMICOLONS,
        COMMAS,
        COMMAS.replace("000;", ".000;").replace("7800", "7.800"),
        COMMAS.replace("000;", "\xa0000;"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\n") + ",,,,\n",
        CLEAN.replace("yes\n", "yes\n\n  \n"),
        CLEAN.replace("52000", '"$52,000"').replace("7800", "$7800.00"),
        CLEAN.replace("-1.5", "(1.50)").replace("0.25", "2.5E-1"),
        CLEAN.replace("0.125,north", "0.125, NORTH "),
        CLEAN.replace("süd", "su\u0308d"),
        CLEAN.replace("süd", "süd\0"),
        CLEAN + "Total,,,\n",
        "sep=;\n" + COMMAS,
        "Loans in 2024,,,\n,,,\n" + CLEAN,
        "Loans, all regions\n\n" + SEMICOLONS,
        "# exported\nMoney,,Other,\n" + CLEAN,
    ],
)
def test_files_as_people_save_them(saved, text):
    assert meaning(saved(text)) == MEANING


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(saved, encoding):
    assert meaning(saved(CLEAN, encoding)) == MEANING


def test_rows_keep_their_numbers_and_their_text(saved):
    read = read_table(saved("Title\n\n" + COMMAS.replace("yes\n", "yes\n\n")))
    assert read.rows.tolist() == [4, 6, 7]
    assert read.column("Ratio").cells.tolist() == ["0,25", "-1,5", "0,125"]
    assert read.notes == ("Skipped row 1, above the header.",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows"),
        (CLEAN.replace("süd,", ""), "row 3 has 3 cells, but the header in row 1 has 4"),
        (CLEAN.replace("-1.5", "-1,5"), "row 3 has 5 cells"),
        (CLEAN.replace("yes", '"yes'), "row 2 cannot be split"),
        (CLEAN.replace("-1.5", ""), "'ratio' has no value in row 3"),
        (CLEAN.replace("-1.5", "n/a"), "'ratio' has no value in row 3"),
        (CLEAN.replace("süd", "?"), "'région' has no value in row 3"),
        (CLEAN.replace("-1.5", "about 2"), "'ratio' is not a number in row 3"),
        (CLEAN.replace("-1.5", "inf"), "'ratio' is not a number in row 3"),
        (CLEAN.replace("ratio", "income"), "2 columns are named 'income'"),
        ("a;b\n1,250;x\n7;y\n", "decimals or thousands"),
        ("a;b\n52.000;x\n7;y\n", "decimals or thousands"),
    ],
)
def test_faults_are_named(saved, text, message):
    with pytest.raises(InputError, match=message):
        meaning(saved(text))


def test_an_ambiguous_comma_follows_the_option(saved):
    path = saved("a;b\n1,250;x\n7;y\n")
    assert meaning(path, decimal=",")["a"] == [mpq(5, 4), 7]
    assert meaning(path, decimal=".")["a"] == [1250, 7]


def test_codes_are_categories(saved):
    read = meaning(saved("doors,area,grade\n2,NA,a\n4,EU,A\nmore,NA,b\nmore,EU,a\n"))
    assert read == {"doors": ["2", "4", "more", "more"], "area": ["NA", "EU"] * 2, "grade": list("aAba")}


def test_decimals_are_exact_at_any_length(saved):
    rng = random.Random(0)
    texts = [f"{rng.randint(-(10**n), 10**n)}e{rng.randint(-25, 5)}" for n in range(40) for _ in range(9)]
    texts = [rng.choice([text, f"{Decimal(text):f}"]) for text in texts]
    numbers = read_table(saved("x\n" + "\n".join(texts))).column("x").numbers()
    values = [mpq(*Decimal(text).as_integer_ratio()) for text in texts]
    assert [mpq(units, 10**numbers.places) for units in numbers.units()] == values
    assert numbers.units(3).tolist() == [value * 1000 // 1 for value in values]
    assert numbers.floats.tolist() == [float(text) for text in texts]


def test_a_workbook_gives_its_largest_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Loans")
    sheet.append([])
    sheet.append([None, *MEANING])
    for income, ratio, *words in zip(*MEANING.values(), strict=True):
        sheet.append([None, income, float(ratio) + 0.1 + 0.2 - 0.3, *words])
    book.save(path := tmp_path / "loans.xlsx")
    assert meaning(path) == MEANING
    assert read_table(path).rows.tolist() == [3, 4, 5]
    with pytest.raises(InputError, match="no sheet 'Other'"):
        read_table(path, sheet="Other")
    path.write_text(CLEAN)
    with pytest.raises(InputError, match="not a readable workbook"):
        read_table(path)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pl.LazyFrame])
def test_frames(frame):
    columns = {
        "long": [2**62 + 1, 3],
        "single": np.array([0.1, 2.5], dtype=np.float32),
        "double": [0.1, 1e-30],
        "money": [Decimal("19.99"), Decimal("0.10")],
        "flag": [True, False],
    }
    assert meaning(frame(columns)) == {
        "long": [2**62 + 1, 3],
        "single": [mpq(1, 10), mpq(5, 2)],
        "double": [mpq(1, 10), mpq(1, 10**30)],
        "money": [mpq(1999, 100), mpq(1, 10)],
        "flag": ["True", "False"],
    }
    gaps = read_table(frame({"x": [1, None, 3], "y": ["a", "b", None]}))
    assert [column.rows[column.missing].tolist() for column in gaps.columns] == [[1], [2]]


def test_bad_sources(saved, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="cannot read"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(InputTypeError, match="not int"):
        read_table(3)
    monkeypatch.setattr(table, "MAX_CELLS", 8)
    with pytest.raises(InputError, match="limit of 8 cells"):
        read_table(saved(CLEAN))
