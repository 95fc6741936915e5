"""How files arrive, and where they are kept."""

MAX_FORM_BYTES = 2**20
MAX_CHUNK_BYTES = 16 * 2**20
MAX_WHOLE_FILE_BYTES = 2 * 10**9
FILE_UPLOAD_MAX_MEMORY_SIZE = MAX_CHUNK_BYTES  # a chunk goes from memory to its file, and is never spooled
