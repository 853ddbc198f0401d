"""Finding the article of a page, with its title, date and author, without rules."""
