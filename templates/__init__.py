"""Jinja templates and styles of the HTML reports."""
