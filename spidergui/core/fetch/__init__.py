"""Fetching: one pipeline for requests, redirects, robots.txt, delays, cookies and block detection."""
