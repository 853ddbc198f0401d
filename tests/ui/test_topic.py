import threading

from tests.support.analyst import click, click_cell, fill, pick, shown, until
from tests.support.site import gated
from tests.support.topics import save_examples, story


async def test_a_topic_and_a_blend_of_orders_are_set_in_the_form(analyst, project):
    save_examples(project.path.parent / "yes", "garden")
    project.write("http://a.test/")
    await analyst.open(project)
    analyst.go_to("Settings")
    settings = analyst.window.workspace.tabs.settings
    order = settings.fields["crawl", "order"].input

    click(settings.folder_buttons["relevant"])
    await analyst.choose_file(project.path.parent / "yes")
    await until(lambda: order.choice.currentText() == "Most on-topic first")
    assert settings.fields["links", "discover"].input.isChecked()
    pick(order.choice, "blend")
    fill(order.weights["pagerank"], "0.5")

    assert analyst.window.workspace.document.value("topic") == {"relevant": ["yes"]}
    assert analyst.window.workspace.document.value("crawl", "order") == {"best-first": 1, "pagerank": 0.5}
    assert settings.fields["crawl", "rescore_every"].isVisible()


async def test_marking_a_page_during_a_crawl_reorders_the_waiting_queue(analyst, site, project):
    gate = threading.Event()
    site.serve_all({"/1": story("garden", "/seeds"), "/2": story("football", "/match"), "/3": gated(gate, "")})
    project.write(site.url("/[1-3]"), topic={"words": ["compost", "soil"], "threshold": 0}, crawl={"threads": 1})
    await analyst.open(project)
    click(analyst.window.buttons["run"])
    queues = analyst.queues
    await analyst.sees([(site.url(path),) for path in ("/3", "/seeds", "/match")], queues.grids["run"], 0)
    await until(
        lambda: (
            analyst.window.workspace.tabs.run.chart.samples
            and analyst.window.workspace.tabs.run.chart.samples[-1].relevant == 1
        )
    )

    queues.tabs.setCurrentIndex(1)
    await until(lambda: len(shown(queues.grids["done"])) == 2)
    click_cell(queues.grids["done"], 0)
    assert "compost" in queues.relevance.words.text()
    click(queues.relevance.buttons[False])
    await until(lambda: "Marked as not relevant" in queues.relevance.words.text())
    click_cell(queues.grids["done"], 1)
    click(queues.relevance.buttons[True])
    queues.tabs.setCurrentIndex(0)

    await analyst.sees([(site.url(path),) for path in ("/3", "/match", "/seeds")], queues.grids["run"], 0)
    gate.set()
