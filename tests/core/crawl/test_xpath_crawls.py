from tests.support.site import links

RULES = {
    "item": {"xpath": "//li", "take": "each"},
    "name": {"in": "item", "xpath": "//b"},
    "link": {"in": "item", "xpath": ".//a/@href", "follow": "detail"},
    "title": {"in": "link", "xpath": "/html/body/h1/text()"},
    "more": {"xpath": '//a[@class="next"]', "follow": "next"},
}


def test_xpath_rules_crawl_a_list_with_details_and_rebuild_without_a_request(site, project):
    site.serve("/", f"<li><b>a</b>{links('/a')}</li><a class=next href=/2></a>")
    site.serve("/2", f"<li><b>b</b>{links('/b')}")
    site.serve_all({"/a": "<h1>A</h1><i>1</i>", "/b": "<h1>B</h1><i>2</i>"})

    project.crawl(site.url("/"), rules=RULES)
    assert project.column("name", "title") == [("a", "A"), ("b", "B")]
    requests = len(site.hits)
    project.write(site.url("/"), rules=RULES | {"double": {"in": "link", "xpath": "//i * 2"}})

    assert project.call("rebuild").exit_code == 0
    assert (project.column("title", "double"), len(site.hits)) == ([("A", 2), ("B", 4)], requests)


def test_a_survey_counts_where_an_xpath_finds_its_value(site, project):
    site.serve_all({"/": '<a href="/a">A</a><a href="/b">B</a>', "/a": "<p><i>2 kg</i>", "/b": "<p>"})
    link = {"xpath": "//a/@href", "take": "each", "follow": "detail"}
    project.write(site.url("/"), rules={"link": link, "size": {"in": "link", "xpath": "/html/body/p/i/text()"}})

    result = project.call("survey", "--detail", "link")

    assert result.stdout == f"size: filled on 1 of 2\n  {site.url('/b')}\n"
