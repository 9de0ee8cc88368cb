"""Limits on input. Each is far above what people bring; past one, the librarian refuses quickly."""

MAX_MEMORY_BYTES = 64 * 1024
MAX_IMPORT_BYTES = 1024**3
MAX_NESTING = 64
MAX_TAGS = 100
MAX_NAME_CHARS = 256  # a scope, a tag or an external id
MAX_USE_COUNT = 10**9  # fits a 32-bit column
MAX_RECALL = 1000  # memories in one answer
MAX_SOURCE_CHARS = 4096  # a path or a URL
