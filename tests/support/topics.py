"""Generated pages on a few subjects."""

import random

from tests.support.site import links

WORDS = {
    "garden": "soil compost seedling tomato harvest watering mulch pruning greenhouse roots weeds bloom".split(),
    "football": "striker goal referee penalty league keeper midfield stadium tackle derby transfer coach".split(),
    "cooking": "saucepan simmer butter flour recipe oven whisk garlic roast dough seasoning broth".split(),
    "经济": "经济 增长 投资 财政 产业 出口 税收 企业 市场 贷款".split(),
    "体育": "足球 比赛 冠军 球队 教练 进球 联赛 球迷 训练 裁判".split(),
}
COMMON = "people often say that every week brings something worth knowing and doing well".split()


def prose(subject, seed=0):
    rng = random.Random(f"{subject}{seed}")
    if not subject.isascii():
        return "".join("".join(rng.choices([*WORDS[subject], "今年", "记者"], k=8)) + "。" for _ in range(8))
    return " ".join(" ".join(rng.choices(WORDS[subject] + COMMON, k=12)) + "." for _ in range(8))


def story(subject, *paths, seed=0):
    return f"<h1>Page {seed}</h1><p>{prose(subject, seed)}</p><p>{links(*paths)}</p>"


def save_examples(folder, subject, count=4):
    folder.mkdir(parents=True)
    for n in range(count):
        (folder / f"{n}.html").write_text(story(subject, seed=100 + n), encoding="utf-8")


def serve_two_sections(site, wanted="garden", other="football"):
    """Behind an off-topic start, with links that say nothing: two chains of pages, the unwanted one first."""
    site.serve("/", story(other, "/x/0", "/y/0"))
    for section, subject in (("x", other), ("y", wanted)):
        for n in range(5):
            site.serve(f"/{section}/{n}", story(subject, f"/{section}/{min(n + 1, 4)}", seed=n))
