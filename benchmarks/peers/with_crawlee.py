"""URL FILE usual|tuned: Crawlee's ParselCrawler as its guide has it, or in memory and at full concurrency."""

import asyncio
import logging
import sys
from urllib.parse import urljoin

from crawlee import ConcurrencySettings
from crawlee.crawlers import ParselCrawler
from crawlee.storage_clients import MemoryStorageClient

url, file, way = sys.argv[1:]
origin = url.rpartition("/")[0] + "/"


async def main():
    tuning = {
        "storage_client": MemoryStorageClient(),
        "concurrency_settings": ConcurrencySettings(min_concurrency=32, desired_concurrency=32, max_concurrency=32),
        "use_session_pool": False,
        "configure_logging": False,
    }
    crawler, seen = ParselCrawler(**(tuning if way == "tuned" else {"respect_robots_txt_file": True})), {url}

    @crawler.router.default_handler
    async def row(context):
        if "html" not in context.http_response.headers.get("content-type", ""):
            return
        page, here = context.selector, context.request.url
        title, heading = (page.xpath(f"string((//{tag})[1])").get() for tag in ("title", "*[self::h1 or self::h2]"))
        await context.push_data({"title": title, "heading": heading, "_url": here})
        if way == "usual":
            await context.enqueue_links()
            return
        # Repeated links are dropped before they are resolved, and known ones before a request is built.
        hrefs = {href.partition("#")[0] for href in page.root.xpath("//a/@href", smart_strings=False)}
        fresh = {link for href in hrefs if (link := urljoin(here, href)).startswith(origin)} - seen
        seen.update(fresh)
        await context.add_requests(list(fresh))

    if way == "tuned":
        logging.disable(logging.WARNING)
    await crawler.run([url])
    await crawler.export_data(file)


asyncio.run(main())
