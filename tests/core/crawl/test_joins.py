from tests.support.site import page, redirect, status

ARTICLES = {
    "item": {"css": "li", "take": "each"},
    "link": {"in": "item", "css": "a", "follow": "detail"},
    "title": {"in": "link", "css": "h1"},
    "body": {"in": "link", "css": "p"},
    "more": {"in": "link", "css": "a.next", "follow": "next", "join": True},
}
FILES = {"files": {"css": "a.file", "take": "joined", "follow": "download"}}


def part(title, text, following="", more=""):
    return f"<h1>{title}</h1><p>{text}</p>{more}" + (f"<a class=next href={following}>Next</a>" if following else "")


def files(*names):
    return "".join(f'<a class=file href="/{name}">File</a>' for name in names)


def serve_files(site, *names):
    site.serve_all({f"/{name}": page(f"%PDF {name}", "application/pdf") for name in names})


def test_a_details_pages_make_one_row_and_a_heading_stands_once(site, project):
    site.serve("/", "".join(f"<li><a href=/{name}>{name}</a>" for name in "abca"))
    site.serve_all({"/a": part("Rivers", "One", "/a2"), "/a2": part("Rivers - Page 2", "Two", "/a3")})
    site.serve_all({"/a3": part("Rivers", "Three", "/a3"), "/b": part("Hills", "Only")})
    site.serve_all({"/c": part("河（1/2）", "Step 1", "/c2"), "/c2": part("河（2/2）", "Step 2")})

    project.crawl(site.url("/"), rules=ARTICLES)

    rivers = "Rivers", "One\nTwo\nThree", site.url("/a")
    wanted = [rivers, ("Hills", "Only", site.url("/b")), ("河（1/2）", "Step 1\nStep 2", site.url("/c")), rivers]
    assert project.column("title", "body", "_url") == wanted
    assert project.call("rebuild").exit_code == 0
    assert project.column("title", "body", "_url") == wanted


def test_a_row_whose_later_page_failed_says_so_until_a_retry_completes_it(site, project):
    site.serve_all({"/": "<li><a href=/a>a</a>", "/a": part("Rivers", "One", "/a2")})
    site.serve("/a2", status(404), part("Rivers", "Two"))

    project.crawl(site.url("/"), rules=ARTICLES)
    assert project.column("body", "_error") == [("One", "HTTP 404 Not Found")]

    project.run("--retry-errors")
    assert project.column("body", "_error") == [("One\nTwo", "")]


def test_joined_files_stand_in_page_order_each_once(site, project):
    serve_files(site, "b.pdf", "c;%20d.pdf")
    site.serve_all({"/old": redirect("/b.pdf")})
    site.serve("/a.pdf", status(503), page("%PDF a", "application/pdf"))
    site.serve("/", files("a.pdf", "b.pdf", "a.pdf", "old", "c;%20d.pdf"))

    project.crawl(site.url("/"), rules=FILES)

    assert project.column("files", "_error") == [("files/a.pdf; files/b.pdf; files/c, d.pdf", "")]
    assert (project.path.parent / "files/a.pdf").read_text() == "%PDF a"


def test_one_missing_file_costs_none_of_the_others(site, project):
    serve_files(site, "a.pdf", "c.pdf")
    site.serve("/", files("a.pdf", "b.pdf", "c.pdf"))

    project.crawl(site.url("/"), rules=FILES)
    assert project.column("files", "_error") == [("files/a.pdf; files/c.pdf", "HTTP 404 Not Found")]

    serve_files(site, "b.pdf")
    project.run("--retry-errors")
    assert project.column("files", "_error") == [("files/a.pdf; files/b.pdf; files/c.pdf", "")]


def test_the_files_of_all_joined_pages_stand_in_one_cell(site, project):
    serve_files(site, "a.pdf", "b.pdf", "c.pdf")
    site.serve_all({"/": "<li><a href=/a>a</a>", "/a": part("Rivers", "One", "/a2", files("a.pdf", "b.pdf"))})
    site.serve("/a2", part("Rivers", "Two", more=files("a.pdf", "c.pdf")))

    project.crawl(site.url("/"), rules=ARTICLES | {"files": FILES["files"] | {"in": "link"}})

    assert project.column("body", "files") == [("One\nTwo", "files/a.pdf; files/b.pdf; files/c.pdf")]
