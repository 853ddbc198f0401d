from tests.support.analyst import pick, shown, until


async def test_the_data_tab_shows_what_is_new_and_changed_from_the_second_run_on(analyst, site, project):
    site.serve("/", "<li><a>a</a><b>1</b><li><a>b</a><b>1</b>", "<li><a>a</a><b>1</b><li><a>b</a><b>2</b><li><a>c</a>")
    rules = {"item": {"css": "li", "take": "each"}, "name": {"in": "item", "css": "a"}, "n": {"in": "item", "css": "b"}}
    project.crawl(site.url("/"), rules=rules, records={"key": ["name"]})
    data = analyst.window.workspace.tabs.data
    await analyst.open(project)
    analyst.go_to("Data")
    await until(lambda: shown(data.grid))
    assert not data.changes.isVisible()

    await analyst.run()
    analyst.go_to("Data")
    await analyst.sees([("a", "unchanged"), ("b", "changed"), ("c", "new")], data.grid, 0, 4)
    assert data.grid.horizontalHeader().visualIndex(4) == 0
    pick(data.changes, "new or changed")

    await analyst.sees([("b",), ("c",)], data.grid, 0)
