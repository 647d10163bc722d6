"""What two or more services need: settings, wire types, clients, errors, SQLite and search."""
