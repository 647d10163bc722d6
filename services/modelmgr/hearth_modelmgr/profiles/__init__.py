"""Measures how a model calls tools, and selects its turn policy."""
