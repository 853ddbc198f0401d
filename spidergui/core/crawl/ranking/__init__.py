"""The order in which waiting URLs are fetched."""
