"""The JSON shapes that cross a service boundary, one module for each service that owns them."""
