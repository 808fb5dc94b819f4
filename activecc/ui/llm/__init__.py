"""A language model as one more annotator of a labelling session."""
