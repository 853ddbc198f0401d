"""URL FILE usual|tuned: a CrawlSpider as Scrapy's tutorial has it, or with its advice for broad crawls."""

import sys

from scrapy.crawler import CrawlerProcess
from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

url, file, way = sys.argv[1:]
# A new project obeys robots.txt. Its delay and its one request at a time are lifted, as SpiderGUI's are.
USUAL = {"ROBOTSTXT_OBEY": True, "DOWNLOAD_DELAY": 0, "CONCURRENT_REQUESTS_PER_DOMAIN": 8}
TUNED = USUAL | {
    "CONCURRENT_REQUESTS": 32,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 32,
    "LOG_LEVEL": "ERROR",
    "COOKIES_ENABLED": False,
    "RETRY_ENABLED": False,
    "REFERER_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
}
seen = set()


def unseen(href):
    """Repeated links are dropped before a request is built for each."""
    href = href.partition("#")[0]
    return None if href in seen else seen.add(href) or href


class Manual(CrawlSpider):
    name = "manual"
    start_urls = (url,)
    allowed_domains = ("127.0.0.1",)
    rules = (Rule(LinkExtractor(process_value=unseen if way == "tuned" else None), callback="row", follow=True),)

    def row(self, response):
        if isinstance(response, HtmlResponse):
            title, heading = (
                response.xpath(f"string((//{tag})[1])").get() for tag in ("title", "*[self::h1 or self::h2]")
            )
            yield {"title": title, "heading": heading, "_url": response.url}


process = CrawlerProcess((TUNED if way == "tuned" else USUAL) | {"FEEDS": {file: {"format": "csv"}}})
process.crawl(Manual)
process.start()
