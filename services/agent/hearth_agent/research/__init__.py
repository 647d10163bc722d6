"""Searching the web, reading pages, and writing up what they say."""
