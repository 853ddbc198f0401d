<?xml version="1.0" encoding="utf-8"?>
<rss version="2.0">
  <channel>
    <title>News of the Sample Bookshop</title>
    <link>/books/</link>
    <description>Books that have just come in.</description>
$items_html
  </channel>
</rss>
