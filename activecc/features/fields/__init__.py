"""A table as the model of duplicates sees it: each column's kind, and its cells' normal forms."""
