"""What a person sees of a session that finds duplicates."""
