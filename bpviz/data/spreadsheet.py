"""Users' text in files that a spreadsheet may open."""


def as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text."""
    return f"'{cell}" if cell.lstrip()[:1] in tuple("=+-@") else cell
