"""Secrets: detecting them, keeping them in the keyring, and masking them in pages and output."""
