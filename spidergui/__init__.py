"""SpiderGUI turns websites into tables."""

__version__ = "0.1.0"
