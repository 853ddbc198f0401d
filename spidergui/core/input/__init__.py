"""A spreadsheet in place of start addresses."""
