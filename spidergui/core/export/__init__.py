"""Tables as files, in databases and on the clipboard."""
