"""The result of a search for duplicates. Its clusters are very many, and have no geometry."""
