import pytest

from spidergui.core.propose.examples.details import detail_fields
from spidergui.core.propose.suggestion import suggest
from tests.support.examples import document_of, job_of, page_of

CASES = [
    ("Version", ["1.7", "1.8", "1.9"], []),
    ("Zip", ["1234", "12341", "12342"], []),
    ("Order No", ["7", "8", "19"], []),
    ("productId", ["7", "8", "19"], []),
    ("编号", ["7", "8", "19"], []),
    ("Office", ["12341", "12342", "92343"], []),
    ("Driver", ["1.10", "1.9", "1.11"], []),
    ("Driver", ["1.2.3", "1.9.1", "1.11.2"], []),
    ("Price", ["1.10", "1.90", "12.00"], ["number"]),
    ("Deposit", ["$1.10", "$1.90", "$12.00"], ["number"]),
    ("Number of rooms", ["7", "8", "19"], ["number"]),
    ("Residents", ["12341", "987", "1200"], ["number"]),
]


@pytest.mark.parametrize(("name", "values", "steps"), CASES)
def test_a_column_becomes_numbers_only_if_it_holds_quantities(name, values, steps):
    rows = "".join(f"<tr><td>Town {letter}<td>{value}" for letter, value in zip("ABC", values, strict=True))

    proposal = suggest(None, document_of(f"<table><tr><th>Name<th>{name}{rows}</table>"))[0]

    assert name in proposal.rules
    assert proposal.clean.get(name, []) == steps


@pytest.mark.parametrize(("name", "values", "steps"), [case for case in CASES if case[0] != "productId"])
def test_a_field_becomes_a_number_only_if_it_is_a_quantity(name, values, steps):
    first, *others = (f"<dl><dt>{name}<dd>{value}</dl>" for value in values)
    job = job_of({"link": {"css": "a", "follow": "detail"}})

    proposal = detail_fields(job, document_of(first), "link", list(map(page_of, others)))

    assert [proposal.clean.get(column, []) for column in proposal.title.split(", ") if column] == [steps]
