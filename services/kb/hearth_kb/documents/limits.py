"""How much a document may ask of the machine."""

MAX_FILE_BYTES = 32 * 1024 * 1024
MAX_MARKDOWN_BYTES = 20 * 1024 * 1024
MAX_PDF_PAGES = 10_000
MAX_DOCX_UNPACKED_BYTES = 40 * 1024 * 1024  # not counting images and attachments, which stay packed
MAX_NESTING = 512  # elements inside one another; browsers stop there too
MAX_TABLE_COLUMNS = 1000
MAX_SECONDS = 120
MAX_MEMORY_BYTES = 3 * 1024**3  # of the converting process, on Linux
