"""No row of data is taken for the headings, and what is left out is counted."""

import pytest

from spidergui.core.base.errors import JobError

SEARCH = "http://a.test/?q={Name}"


def first_cells(table):
    return " ".join(str(row.cells[0]) for row in table.rows)


@pytest.mark.parametrize(
    ("text", "heading"),
    [
        ("Firm,Kind,Page\nA,Link,\nB,Shop,\nC,Shop,c.test", "Firm"),
        ("Firm,Kind,Page\nA,Shop,website\nB,Shop,\nC,Shop,c.test", "Firm"),
        ("Firm,,2019,Page\nA,Ltd,big,ask them\nB,Ltd,big,b.test\nC,Ltd,big,c.test", "Firm"),
        ("Firm,,,,Page\nA,Ltd,big,old,ask them\nB,Ltd,big,old,b.test\nC,Ltd,big,old,c.test", "Firm"),
        ("Firm,Page\n\nA,ask them\nB,b.test\nC,c.test", "Firm"),
        ("Firm,,2019,Page\n\nA,Ltd,big,ask them\nB,Ltd,big,b.test\nC,Ltd,big,c.test", "Firm"),
        ("Source,Page\nA,ask them\nB,b.test\nC,c.test", "Source"),
        ("A,,,a.test\nB,Ltd,big,ask them\nC,Ltd,big,c.test", "column_1"),
        ("Firm:,Page:\nA,ask them\nB,b.test\nC,c.test", "Firm:"),
        ("Our shops\nExported,2024-03-01\nFirm,Page\nA,\nB,b.test\nC,c.test", "Firm"),
        ("Who,,Contact\nName,Town,Website\nA,X,\nB,X,b.test\nC,X,c.test", "Name"),
        ("Name,Town,\nA,X,a.test\nB,X,b.test\nC,X,c.test", "Name"),
        ("A,Shop,\nB,Shop,b.test\nC,Shop,c.test", "column_1"),
        ("A,Website,\nB,Shop,b.test\nC,Shop,c.test", "column_1"),
        ("A,n/a\nB,ask them\nC,c.test", "column_1"),
        ("A,ask them\nB,b.test\nC,ask them", "column_1"),
        ("A,a.test\nB,Website\nC,c.test", "column_1"),
        ("A,Bath,Pending\nB,Ely,b.test\nC,Rye,c.test", "column_1"),
        ("A,no website\nB,b.test\nC,c.test", "column_1"),
        ("A,北京,待补充\nB,上海,b.test\nC,杭州,c.test", "column_1"),
        ("A,jo@a.test,ask them\nB,,b.test\nC,,c.test", "column_1"),
        ("Town,Name,Pending\nA,X,a.test\nB,X,b.test\nC,X,c.test", "Town"),
        ("Firm,Closed,Page\nA,X,a.test\nB,X,b.test\nC,X,c.test", "Firm"),
    ],
)
def test_the_rows_above_the_first_address_are_kept(read, text, heading):
    table = read(text, "")

    assert (table.columns[0], first_cells(table)) == (heading, "A B C")


def test_a_row_with_a_blank_is_not_the_heading_of_an_unnamed_column(read):
    assert first_cells(read("A,,x\nB,tea,y\nC,rum,z", "http://a.test/?q={column_2}")) == "A B C"


@pytest.mark.parametrize("text", ["tea name rum", "tea gin Name rum", "tea name"])
def test_an_entry_of_a_list_that_equals_the_field_is_an_entry(read, text):
    assert first_cells(read(text.replace(" ", "\n"), SEARCH, "in.txt")) == text


@pytest.mark.parametrize(
    ("text", "url", "first"),
    [
        ("tea\ngin\nname\nrum", SEARCH, "tea"),
        ("Word,Kind\ntea,Drink\nJo,Name\nrum,Drink", SEARCH, "Word"),
        ("A,a.test\nName,Website\nZ,z.test", "{Website}", "A"),
    ],
)
def test_headings_under_rows_of_data_are_refused(read, text, url, first):
    with pytest.raises(JobError, match=f'the rows above it look like data, starting with "{first}"'):
        read(text, url)


@pytest.mark.parametrize(
    ("text", "url", "name"),
    [
        ("Drinks\nName\nA", SEARCH, "in.csv"),
        ("Drinks\nMarch\n\nName\nA", SEARCH, "in.txt"),
        ("Author,Jo\nTeam,Sales\n\nName,Kind\nA,x", SEARCH, "in.csv"),
        ("Author,Jo\nTeam,Sales\nName,Page\nA,a.test", "{Page}", "in.csv"),
        ("Author,Jo\nTeam,Sales\nName,Page,Town,Kind\nA,x,y,z", SEARCH, "in.csv"),
    ],
)
def test_a_title_above_the_named_headings_is_left_out(read, text, url, name):
    assert first_cells(read(text, url, name)) == "A"


def test_titles_and_empty_rows_are_counted(read):
    assert read("\nOur shops\nMarch\n,\nName,Website\nA,a.test\n\nB,b.test\n\n\n").notes == (
        'Left out 2 rows above the headings in in.csv, starting with "Our shops".',
        "Left out 3 empty rows in in.csv.",
    )
    assert read("tea\nrum\n", SEARCH, "in.txt").notes == ()


def test_guessed_headings_without_a_usual_word_are_named(read):
    assert read("Oak Ltd,Bath,ask Jo\nElm Ltd,Ely,b.test\nAsh Ltd,Rye,c.test", "").notes == (
        'Row 1 of in.csv was taken for the headings: "Oak Ltd, Bath, ask Jo". '
        "If it is data, add a row of headings above it.",
    )


@pytest.mark.parametrize(
    ("text", "url"), [("Firm,Website\nA,a.test", ""), ("Firm,Page\nA,a.test", "{Page}"), ("A,a.test\nB,b.test", "")]
)
def test_headings_that_are_usual_named_or_absent_need_no_note(read, text, url):
    assert read(text, url).notes == ()


def test_following_the_note_on_headings_brings_the_row_back(read):
    assert first_cells(read("Firm,Town,Page\nA,Bath,ask Jo\nB,Ely,b.test\nC,Rye,c.test", "")) == "A B C"
