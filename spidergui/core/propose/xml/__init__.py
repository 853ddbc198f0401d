"""Proposing rules for an XML reply."""
