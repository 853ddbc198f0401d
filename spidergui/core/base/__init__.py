"""What every other part uses: errors, limits, URLs, requests, pages, translation and child processes."""
