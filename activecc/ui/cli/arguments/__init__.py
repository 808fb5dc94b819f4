"""What each command takes, apart from what it does.

A dataclass stands for a command: its fields are the options, and its docstring is the help. No
module here imports the library, so help and mistakes in the usage come at once. That is why the
values that an option offers are spelled out here; a test holds them equal to the library's.
"""
