"""Having the `refine` model improve a note, without letting it lose anything."""
