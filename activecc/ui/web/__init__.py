"""Answering in the browser. Needs the `web` extra."""
