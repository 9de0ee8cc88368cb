"""Limits on input. Each is far above what people bring; past one, the librarian refuses quickly."""

MAX_MEMORY_BYTES = 64 * 1024
MAX_IMPORT_BYTES = 1024**3
MAX_NESTING = 64
MAX_TAGS = 100
MAX_NAME_CHARS = 256  # a scope, a tag or an external id
MAX_USE_COUNT = 10**9  # fits a 32-bit column
# What agents file through `propose`. The first two keep a morning short, and are meant to be met.
MAX_SUGGESTED_IN_A_SCOPE, MAX_SUGGESTED = 30, 100  # waiting at one time
MAX_SUGGESTIONS_AT_ONCE = 1000
MAX_SUGGESTION_BYTES = 4 * 1024**2  # of a file of them
MAX_SUGGESTION_MEMBERS = 12
MAX_REASON_CHARS = 500
MAX_RECALL = 1000  # memories in one answer
MAX_SOURCE_CHARS = 4096  # a path or a URL
