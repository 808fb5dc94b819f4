"""Rounds of questions in a spreadsheet, for someone who does not run the program."""

from activecc.ui.sheets.reading import Reply, Sheet, read_sheet
from activecc.ui.sheets.taking import Intake
from activecc.ui.sheets.writing import write_choices, write_pairs

__all__ = ["Intake", "Reply", "Sheet", "read_sheet", "write_choices", "write_pairs"]
