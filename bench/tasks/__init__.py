"""The benchmark of everyday tasks."""
