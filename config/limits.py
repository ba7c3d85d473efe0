"""Every limit on input, by name. Free of Django, so that the collector keeps to the same ones."""

KIB = 1024
MIB = 1024 * KIB

# One transcript line. Inline images make lines of 50 MB.
MAX_LINE_BYTES = 128 * MIB
# One upload, as sent and again after decompression.
MAX_UPLOAD_BYTES = MAX_LINE_BYTES + 8 * MIB
MAX_UPLOAD_PIECES = 1000
MAX_UPLOAD_LINES = 500_000
# Arrays and objects inside one another. A transcript line that nests deeper may be counted as damaged.
MAX_NESTING = 200
# Any request body other than an upload.
MAX_REQUEST_BYTES = 1 * MIB
MAX_PAGE_SIZE = 200
MAX_QUERY_CHARS = 500
MAX_SEARCH_OFFSET = 10_000
MAX_REQUESTS_PER_MINUTE = 30_000
MAX_ANONYMOUS_REQUESTS_PER_MINUTE = 300
# Wrong passwords for one name in a quarter of an hour: from one address, and from all together.
MAX_SIGN_IN_FAILURES = 5
MAX_SIGN_IN_FAILURES_PER_NAME = 50
MAX_EVENT_TOTAL = 10_000
MAX_EVENT_SUMMARY_CHARS = 2000
# A message shows the start and end of anything longer. Its segment keeps the whole.
MAX_TEXT_CHARS = 2_000_000
MAX_OUTPUT_CHARS = 500_000
MAX_EVENT_KEY_CHARS = 200
MAX_EVENT_PAYLOAD_BYTES = 16 * KIB
MAX_MODEL_REPLY_BYTES = 8 * MIB
MAX_QUESTION_CHARS = 4000
MAX_CONVO_TURN_CHARS = 100_000
MAX_OVERSEER_ROUNDS = 5
MAX_PATH_CHARS = 4096
