"""The PDF report, which Typst sets from JSON. Users' text is only ever data to it, and never markup."""
