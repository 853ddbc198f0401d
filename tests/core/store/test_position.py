from spidergui.core.store.position import RowPosition


def test_an_input_rows_pages_sort_after_it_and_before_the_next_input_row():
    row = RowPosition.of_input_row(7, levels=1)
    in_order = [
        row,
        row.at_entry(1),
        row.at_entry(50_000),
        row.at_sitemap(1),
        row.at_sitemap(1).at_entry(2),
        row.at_sitemap(50_000).at_entry(50_000),
        row.at_discovered_page(1),
        row.at_discovered_page(10**9),
    ]

    assert sorted(set(in_order)) == in_order
    assert {position.input_row for position in in_order} == {7}
    assert in_order[-1] < RowPosition.of_input_row(8, levels=1)


def test_rows_sort_by_their_list_row_before_their_detail_page():
    first, later = (RowPosition.of_page(1, levels=2).at_row(0, 1, index) for index in (255, 256))
    deep = first.at_row(1, 300, 9)

    assert first < first.at_row(1, 2, 500) < deep < later
    assert (deep.row_index(0), deep.row_index(1)) == (255, 9)
