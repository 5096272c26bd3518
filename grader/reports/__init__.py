"""Views of `records.Results`: pages, a spreadsheet, terminal text and the platforms' formats."""
