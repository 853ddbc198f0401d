"""Focused crawling: how relevant a page is to a topic, and how relevant its links' targets are likely to be."""
