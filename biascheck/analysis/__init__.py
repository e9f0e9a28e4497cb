"""From counts to findings: references, readings, the summary, the search and the notes."""
