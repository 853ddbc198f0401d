"""Running a page's scripts. Chromium has no network of its own: each request that it makes is made by us."""
