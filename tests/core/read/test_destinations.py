import pytest

from spidergui.core.read.destinations import clicked_node
from tests.support.proposals import document_of


@pytest.mark.parametrize(
    "card",
    [
        "<li pressed><b>Jug {0}</b><button>Put on my list</button>",
        "<li pressed><b>Jug {0}</b><a href=# onclick=mark({0})>Mark as sold</a>",
        "<li pressed><b>Jug {0}</b><a href=/cart/{0}>Add to cart</a>",
        "<li pressed><b>Jug {0}</b><button><i class=trash></i></button>",
        "<li><a href=/drop/{0}>Remove from my list</a> <a pressed href=/{0}>Save the whales, part {0}</a>",
        "<li><input type=checkbox><button>删除</button><a pressed href=/jug/{0}>Jug {0}</a>",
        "<li><a href=javascript:;>Compare</a><a pressed href=javascript:go({0})>Jug {0}</a>",
        "<li>Jug {0}<button>Archive</button><button pressed>查看详情</button>",
        "<li>In stock<h3><button pressed>Jug {0}</button></h3>",
        "<li><button pressed>Jug {0}</button>",
    ],
)
def test_a_click_on_a_card_presses_only_what_opens_it(card):
    tree = document_of(f"<ul>{card.format(1)}{card.format(2)}</ul>").source.tree

    assert "pressed" in clicked_node(tree.css_first("li"), takes_images=False).attrs
