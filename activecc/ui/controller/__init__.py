"""A session with a person: what the terminal, the page and the question sheets share."""
