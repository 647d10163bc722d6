"""Changing notes. Each change is planned, recorded, and only then written."""
