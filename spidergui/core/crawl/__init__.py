"""The crawl: what to fetch next, what to do with each result, and the process that does it."""

PROCESS = "spidergui.core.crawl.process"
