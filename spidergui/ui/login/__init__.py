"""Logging in with a real browser, and what the window does when a login or a captcha holds a run up."""
