"""Topic focus: how relevant a page is, and how promising each of its links."""
