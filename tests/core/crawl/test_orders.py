"""Each order against a simulation that shares no code with it, in exact fractions."""

import random
from fractions import Fraction

import pytest

from tests.support.site import links

PAGES = 24
DAMPING = Fraction(85, 100)
EXACT = {"threads": 1, "obey_robots": False}


def random_graph(seed):
    """Return each page's links in page order, each with whether it carries weight."""
    rng = random.Random(seed)
    return {
        page: [(rng.randrange(PAGES), rng.random() > 0.2) for _ in range(rng.randint(4 if page == 0 else 1, 6))]
        for page in range(PAGES)
    }


def serve(site, graph):
    rels = ["nofollow", "noopener sponsored", "UGC"]
    for page, out in graph.items():
        anchors = (f'<a href="/{to}" rel="{"" if counts else rels[to % 3]}">x</a>' for to, counts in out)
        site.serve(f"/{page}", "".join(anchors))


def exact_pagerank(nodes, edges):
    """Solve rank = 0.15 + 0.85 * inflow by Gaussian elimination."""
    rows = [
        [(a == b) - (DAMPING / len(edges[b]) if a in edges.get(b, ()) else Fraction(0)) for b in nodes] + [1 - DAMPING]
        for a in nodes
    ]
    for i in range(len(nodes)):
        rows[i] = [value / rows[i][i] for value in rows[i]]
        rows = [
            row if k == i else [v - row[i] * p for v, p in zip(row, rows[i], strict=True)] for k, row in enumerate(rows)
        ]
    return {node: row[-1] for node, row in zip(nodes, rows, strict=True)}


def simulate(graph, score, rescore_every):
    known, fetched, edges, ranked = [0], [], {}, set()
    state = {0: {"depth": 0, "newest": (0, 0), "backlinks": 0, "cash": Fraction(1), "rank": 1 - DAMPING}}
    while waiting := [page for page in known if page not in fetched]:
        page = max(waiting, key=lambda one: score(state[one]))
        fetched.append(page)
        targets = list(dict.fromkeys(to for to, _ in graph[page] if to != page))
        edges[page] = {to for to, counts in graph[page] if counts and to != page}
        for place, to in enumerate(targets):
            if to not in state:
                known.append(to)
                state[to] = {
                    "depth": state[page]["depth"] + 1,
                    "backlinks": 0,
                    "cash": Fraction(1),
                    "rank": 1 - DAMPING,
                }
            state[to]["newest"] = len(fetched), -place
            state[to]["depth"] = min(state[to]["depth"], state[page]["depth"] + 1)
        for to in edges[page]:
            state[to]["backlinks"] += 1
            state[to]["cash"] += state[page]["cash"] / len(edges[page])
            state[to]["rank"] += 0 if to in ranked else DAMPING * state[page]["rank"] / len(edges[page])
        if len(fetched) % rescore_every == 0:
            for node, rank in exact_pagerank(known, edges).items():
                state[node]["rank"] = rank
            ranked = set(known)
    return [f"/{page}" for page in fetched]


def half_at(value, middle):
    return Fraction(value) / (value + middle)


@pytest.mark.parametrize(
    ("order", "score", "rescore_every"),
    [
        ("breadth-first", lambda page: -page["depth"], 100),
        ("depth-first", lambda page: page["newest"], 100),
        ("backlinks", lambda page: page["backlinks"], 100),
        ("opic", lambda page: page["cash"], 100),
        *(("pagerank", lambda page: page["rank"], every) for every in (1, 4, 100)),
        ({"backlinks": 3, "opic": 1}, lambda page: 3 * half_at(page["backlinks"], 3) + half_at(page["cash"], 2), 100),
    ],
)
@pytest.mark.parametrize("seed", [1, 2])
def test_the_order_is_exact_also_across_a_resume(site, project, order, score, rescore_every, seed):
    serve(site, graph := random_graph(seed))
    crawl = EXACT | {"order": order, "rescore_every": rescore_every}

    project.crawl(site.url("/0"), links={"discover": True}, crawl=crawl, limits={"pages": 6})
    project.crawl(site.url("/0"), links={"discover": True}, crawl=crawl)

    assert len(site.paths) > 15
    assert site.paths == simulate(graph, score, rescore_every)


def test_large_site_takes_the_host_with_the_most_waiting(site, new_site, project):
    big = new_site()
    site.serve_all({"/": links("/a1", "/a2", *(big.url(f"/b{n}") for n in range(1, 5))), "/a1": "", "/a2": ""})
    settings = {"links": {"discover": True, "scope": "any"}, "crawl": EXACT | {"order": "large-site"}}

    project.crawl(site.url("/"), limits={"pages": 1}, **settings)
    assert [entry["score"] for entry in project.queue("run")] == ["4.0"] * 4 + ["2.0"] * 2
    project.crawl(site.url("/"), **settings)

    hits = sorted(site.hits + big.hits, key=lambda hit: hit.at)
    assert [hit.path for hit in hits] == ["/", "/b1", "/b2", "/a1", "/b3", "/a2", "/b4"]


def test_the_order_can_be_changed_in_mid_run_and_the_queue_shows_the_scores(site, project):
    site.serve_all({"/": links("/a", "/b", "/c"), "/a": links("/d", "/c")})
    project.crawl(site.url("/"), links={"discover": True}, crawl=EXACT, limits={"pages": 2})

    project.write(site.url("/"), links={"discover": True}, crawl={"order": "backlinks"}, limits={"pages": 2})
    project.run("--resume")

    assert [(entry["url"][-1], entry["score"]) for entry in project.queue("run")] == [
        ("c", "2.0"),
        ("b", "1.0"),
        ("d", "1.0"),
    ]


def test_depth_first_still_ends_with_the_depths_of_the_shortest_paths(site, project):
    site.serve_all(
        {"/": links("/a", "/z"), "/a": links("/b"), "/b": links("/c"), "/c": links("/d"), "/d": "", "/z": links("/c")}
    )

    project.crawl(site.url("/"), links={"discover": True}, crawl=EXACT | {"order": "depth-first"})

    assert {entry["url"][-1]: entry["depth"] for entry in project.queue("done")}.items() >= {"c": "2", "d": "3"}.items()
