"""How much one request may ask. Those of a rule file are in `dss.rules.limits`."""

MAX_CASE_BYTES = 1 << 20
MAX_BATCH_BYTES = 32 << 20
MAX_JSON_ROWS = 10_000
MAX_CSV_ROWS = 100_000
MAX_PAGE_ROWS = 1000
MAX_MESSAGE_CHARACTERS = 1000
MAX_NAME_BYTES = 200
# By default, nginx gives up on an answer with 4 KiB of headers.
MAX_NOTICE_BYTES = 3000
