"""Seeded draws from known populations, to see whether intervals, rules and the search keep their promises."""
