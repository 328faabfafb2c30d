import datetime
import json

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

import wordkin
from wordkin import WordkinError, WordkinWarning

ONE, TWO = "The price of oil rose again", "Gas fell for a third day"
BODY = f"1990,{ONE}\n1991,{TWO}\n"


def column(corpus, name):
    return [None if pd.isna(value) else value for value in corpus.metadata[name]]


@pytest.mark.parametrize(
    "content",
    [
        f"year,Answer\n{BODY}",
        f"\ufeffyear,Answer\n{BODY}".replace("\n", "\r\n").rstrip(),
        f"year;Answer\n{BODY.replace(',', ';')}",
        f"sep=;\nyear;Answer\n{BODY.replace(',', ';')}",
        f"year|Answer\n{BODY.replace(',', '|')}",
        f"Survey results\n\nyear,Answer\n{BODY}",
        f"Survey results,\n,\nyear,Answer\n{BODY}",
        f"Survey; first wave\nExported on Monday\nyear,Answer\n{BODY}",
        f"\n\nyear,Answer\n\n1990,{ONE}\n,\n  \n1991,{TWO}\n,\n\n",
        f" year , Answer \n 1990 , {ONE} \n 1991 , {TWO}\n",
        f'year, Answer\n1990, "{ONE}"\n1991, "{TWO}"\n',
        f"year,Answer,,\n1990,{ONE},,\n1991,{TWO},,\n",
        f"year,Answer\n1990,{ONE},\n1991,{TWO},\n",
        f"year,Answer,note\n1990,{ONE}\n1991,{TWO},x\n",
        f"year,Answer\n1990,{ONE}\nyear,Answer\n1991,{TWO}\n",
        f"year,Answer\n1990,{ONE}\n\ufeffyear,Answer\n1991,{TWO}\n",
        f",year,Answer\n0,1990,{ONE}\n1,1991,{TWO}\n",
    ],
)
@pytest.mark.parametrize("name", [None, "ANSWER"])
def test_spreadsheet_exports(write, either_size, content, name):
    corpus = wordkin.read(write("a.csv", content), column=name)
    assert list(corpus.texts()) == [ONE, TWO]
    assert column(corpus, "year") == [1990, 1991]


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("text\noil, gas\ncoal, peat\nwood, dung\n", ["oil, gas", "coal, peat", "wood, dung"]),
        ("Answer\noil, gas\ncoal, peat\nwood, dung\n", ["oil, gas", "coal, peat", "wood, dung"]),
        ("# Source: a survey\n# Wave 2\nAnswer\noil\n# gas\n", ["oil", "# gas"]),
        ("sep=,\r\nAnswer\r\noil\r\n", ["oil"]),
        ("text\noil\n\ngas\ntext\n", ["oil", "gas", "text"]),
        ('My notes\n\ntext\n"oil, gas"\n""\ncoal\n', ["oil, gas", "", "coal"]),
        ('id,text\n1,a 5" nail\n2,a 6" nail\n3,"x\ny"\n', ['a 5" nail', 'a 6" nail', "x\ny"]),
        ("id;text\n1;a, b, c\n2;d, e, f\n", ["a, b, c", "d, e, f"]),
        ("id,text\n1,nan\n2,\n3,NULL\n4, \n", ["nan", "", "NULL", ""]),
        (f"type,said\ntext,{ONE}\nimage,{TWO}\n", [ONE, TWO]),
    ],
)
def test_awkward_cells(write, either_size, content, texts):
    corpus = wordkin.read(write("a.csv", content))
    assert list(corpus.texts()) == texts
    assert corpus.summary()["empty_cells"] == texts.count("")


def test_quotes_in_tsv_may_be_plain_text(write, either_size):
    texts = ['"Oil" she said', '"never closed', "gas"]
    path = write("a.tsv", "text\tid\n" + "".join(f"{text}\t1\n" for text in texts))
    assert list(wordkin.read(path).texts()) == texts


def test_quotes_in_tsv_join_lines_only_if_those_are_not_rows(write):
    texts = ['"Oil rose', "gas fell", 'and coal held"']
    path = write("a.tsv", "id\ttext\n" + "".join(f"1\t{text}\n" for text in texts))
    assert list(wordkin.read(path).texts()) == texts
    path = write("a.tsv", 'id\ttext\n1\t"Oil\nrose"\n\n2\tgas\n')
    assert list(wordkin.read(path).texts()) == ["Oil\nrose", "gas"]


def test_a_very_long_cell(write, batches_of):
    batches_of(10_000)
    cell = 'oil, ""gas""\n' * 30_000
    corpus = wordkin.read(write("a.csv", f'id,text\n1,"{cell}"\n2,a 5" nail\n3,"{cell}"'))
    assert np.diff(corpus.offsets).tolist() == [60_000, 3, 60_000]


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ('2,"never closed\n3,gas\n4,coal\n', "quote in the row at line 42 of .*a.csv"),
        ('2,"never closed\n3,"gas"\n4,"coal, peat"\n', "quote in the row at line 42"),
        ('2,"never closed\n3,"gas"\n4,"never closed\n', "quote in the row at line 42"),
        ('2,"cut sho', "quote in the row at line 42"),
        ("2,oil, gas\n", "Line 42 of .*a.csv has 3 cells"),
    ],
)
def test_a_broken_row_is_an_error_with_its_line(write, either_size, rest, message):
    with pytest.raises(WordkinError, match=message):
        wordkin.read(write("a.csv", "id,text\n" + '1,"oil\ngas"\n' * 20 + rest))


def test_an_open_quote_in_the_header_swallows_no_row(write, either_size):
    with pytest.raises(WordkinError, match="quote in the row at line 1 "):
        wordkin.read(write("a.csv", 'text,"id\n' + "oil,1\n" * 200))


def test_a_missing_header_loses_no_row(write):
    path = write("a.csv", BODY)
    with pytest.raises(WordkinError, match="header=False"):
        wordkin.read(path)
    corpus = wordkin.read(path, header=False)
    assert (list(corpus.texts()), column(corpus, "1")) == ([ONE, TWO], [1990, 1991])


@pytest.mark.parametrize(
    "content",
    [f"1989,Great stuff\n{BODY}", f"ham,Fine\nspam,{ONE}\nham,{TWO}", f"Loved it!\n{ONE}\n{TWO}"],
)
def test_a_short_first_document_is_not_taken_for_the_header(write, content):
    with pytest.raises(WordkinError, match="header=False"):
        wordkin.read(write("a.csv", content))
    assert len(wordkin.read(write("a.csv", content), header=False)) == 3


def test_a_title_above_one_column_is_not_taken_for_its_header(write):
    path = write("a.csv", f"Survey\n\nAnswer\n{ONE}\n{TWO}\n")
    with pytest.raises(WordkinError, match="'Survey' or 'Answer'"):
        wordkin.read(path)
    assert list(wordkin.read(path, column="answer").texts()) == [ONE, TWO]


@pytest.mark.parametrize("shape", [pd.DataFrame, pl.DataFrame, list])
@pytest.mark.parametrize("said", [ONE.split(), {"text": ONE}, ONE.encode(), None])
def test_a_label_is_not_read_in_place_of_text_that_is_nested_or_starts_late(shape, said):
    with pytest.raises(WordkinError, match="'said'"):
        wordkin.read(shape([{"label": "pos", "said": said}] * 100))


def test_json_is_known_without_its_ending_and_may_be_one_indented_record(write):
    record = {"id": "a1", "text": ONE}
    dump = write("RC_2019-01", json.dumps(record))
    with dump.open("rb") as stream:
        for source in (dump, stream, write("a.json", json.dumps(record, indent=2))):
            assert list(wordkin.read(source).texts()) == [ONE]


@pytest.mark.parametrize(
    ("columns", "chosen"),
    [
        ({"id": "A7", "author": "Jane Austen", "passage": ONE}, "passage"),
        ({"title": ONE, "Text": ONE + TWO}, "Text"),
        ({"year": "1990", "said": "oil"}, "said"),
        ({"url": "https://example.org/a/long/address", "said": "石油价格再次上涨了"}, "said"),
        ({"label": "pos", "review": "good"}, "review"),
        ({"product": ONE, "comment": "good"}, None),
        ({"question": ONE, "answer": TWO}, None),
        ({"title": ONE, "body": TWO}, None),
        ({"year": "1990", "price": "3.5"}, None),
    ],
)
def test_the_text_column_is_chosen_only_if_one_can_be_meant(columns, chosen):
    frame = pd.DataFrame([columns] * 3)
    if chosen:
        assert wordkin.read(frame).summary()["column"] == chosen
    else:
        with pytest.raises(WordkinError, match=", ".join(map(repr, columns))):
            wordkin.read(frame)


def test_a_wrong_column_lists_the_right_ones(write):
    with pytest.raises(WordkinError, match=r"no column 'txt' in .*a\.csv.*'year', 'text'"):
        wordkin.read(write("a.csv", f"year,text\n{BODY}"), column="txt")
    with pytest.raises(WordkinError, match="no column 'text'"):
        wordkin.read(write("a.csv", f"type,said\ntext,{ONE}\ntext,{TWO}"), column="text")
    with pytest.raises(WordkinError, match="'year' holds int64, not text"):
        wordkin.read(pd.DataFrame({"year": [1990], "text": [ONE]}), column="year")


def test_cells_get_types_from_their_whole_column(write, either_size):
    rows = [
        "text,year,code,score,id,ok,file,late",
        "a,1990,007,0.5,12345678901234567890,TRUE,x,1",
        "b,,12,NA,12345678901234567891,false,y,2",
        "c,1992,3,2,1,true,,two",
    ]
    corpus = wordkin.read(write("a.csv", "\n".join(rows)))
    assert {name: column(corpus, name) for name in corpus.metadata} == {
        "year": [1990, None, 1992],
        "code": ["007", "12", "3"],
        "score": [0.5, None, 2],
        "id": ["12345678901234567890", "12345678901234567891", "1"],
        "ok": [True, False, True],
        "file": ["x", "y", None],
        "late": ["1", "2", "two"],
        "source_file": ["a.csv"] * 3,
    }


def test_tables_of_a_folder_share_their_columns(write, tmp_path):
    write("a.csv", f"year,text\n{BODY}")
    write("b.jsonl", json.dumps({"Text": "coal", "Year": 1992, "tag": "007"}))
    write("README.txt", "about the data")
    with pytest.warns(WordkinWarning, match="README"):
        corpus = wordkin.read(tmp_path, column="text")
    assert column(corpus, "year") == [1990, 1991, 1992]
    assert column(corpus, "tag") == [None, None, "007"]
    with pytest.warns(WordkinWarning, match="together with the rows of a.csv, b.jsonl"):
        assert column(wordkin.read(tmp_path), "year") == [None, 1990, 1991, 1992]


def test_json_records_may_differ(write, either_size):
    lines = [
        '{"text": "oil\u2028gas", "n": 1, "day": "2020-01-01"}',
        "",
        '{"text": "half \\ud83d pair", "n": 2.5}',
        '{"text": NaN, "n": null}',
        '{"n": 4, "tags": ["a"]}',
        '{"text": 42}',
    ]
    corpus = wordkin.read(write("a.jsonl", "\r\n".join(lines)))
    assert list(corpus.texts()) == ["oil\u2028gas", "half ? pair", "", "", "42"]
    assert column(corpus, "n") == [1, 2.5, None, 4, None]
    assert column(corpus, "day")[0] == "2020-01-01"
    assert column(corpus, "tags")[3] == '["a"]'
    assert corpus.summary()["empty_cells"] == 2


@pytest.mark.parametrize("last", ['{"text": "cut sho', '{"text": "cut"', "[1]", "}", "null"])
def test_a_broken_record_is_an_error_with_its_line(write, either_size, last):
    with pytest.raises(WordkinError, match=r"Line 31 of .*a\.jsonl"):
        wordkin.count(write("a.jsonl", '{"text": "oil gas"}\n' * 30 + last))


@pytest.mark.parametrize(
    "source",
    [
        pd.DataFrame({"text": ["oil", np.nan, "gas"], "any": [1, "a", {}]}, index=[7, 7, 3]),
        pd.Series(["oil", pd.NA, "gas"], dtype="string"),
        pd.Series(["oil", None, "gas"], dtype="category").to_frame(),
        pl.DataFrame({"text": ["oil", "x", "gas"]}).select(pl.col("text").replace("x", None)),
        pl.Series(["oil", None, "gas"]),
        ["oil", float("nan"), "gas"],
        [["oil"], None, ["gas"]],
    ],
)
def test_a_missing_value_is_an_empty_document(source):
    corpus = wordkin.read(source)
    assert list(corpus.texts()) == ["oil", "", "gas"]
    assert corpus.summary()["empty_cells"] == 1
    assert corpus.metadata.index.tolist() == [0, 1, 2]


@pytest.mark.parametrize("kind", ["pandas", "polars", "parquet", "jsonl"])
def test_a_column_of_lists_is_not_taken_for_text(tmp_path, kind):
    source = pd.DataFrame({"year": [1990, 1991], "tokens": [["Oil", "ice tea"], ["gas"]]})
    if kind == "polars":
        source = pl.DataFrame(source.to_dict("list"))
    elif kind == "parquet":
        source.to_parquet(source := tmp_path / "a.parquet")
    elif kind == "jsonl":
        source.to_json(source := tmp_path / "a.jsonl", orient="records", lines=True)
    with pytest.raises(WordkinError, match="give the column by itself"):
        wordkin.read(source, column="tokens")


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About these data"])
    book.active.append(["They are invented"])
    for title, text in [("First", ONE), ("Second", "#N/A")]:
        sheet = book.create_sheet(title)
        for row in [["Survey"], [], ["Day", "Text", "n"], [datetime.date(1990, 1, 2), text, 7], []]:
            sheet.append(row)
    book.save(path := tmp_path / "a.xlsx")
    with pytest.warns(WordkinWarning, match="sheets of .* Sheet"):
        corpus = wordkin.read(path, column="text")
    assert list(corpus.texts()) == [ONE, ""]
    assert corpus.metadata.iloc[1].tolist() == ["Second", "1990-01-02", 7, "a.xlsx"]
