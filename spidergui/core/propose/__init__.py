"""Rules without typing. Whatever is proposed is an ordinary rule, and has been tried through `read_page`."""
