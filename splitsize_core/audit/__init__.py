"""Checking a split that someone else made."""
