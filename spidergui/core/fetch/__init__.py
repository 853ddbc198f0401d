"""HTTP: single requests that another thread can abort, cookies and robots.txt."""
