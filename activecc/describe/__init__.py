"""What sets a group apart, and the report."""
