"""Wagstaff, Basu and Davidson (2006): its experiment, and its four open questions."""
