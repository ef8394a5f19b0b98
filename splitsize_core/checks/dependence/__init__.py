"""Rows that belong together: subjects, dates, places, neighbours and copies."""
