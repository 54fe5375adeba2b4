"""How much one request may ask. Those of a rule file are in `dss.rules.limits`."""

MAX_CASE_BYTES = 1 << 20
MAX_BATCH_BYTES = 32 << 20
MAX_JSON_ROWS = 10_000
MAX_CSV_ROWS = 100_000
MAX_PAGE_ROWS = 1000
MAX_SHOWN_COLUMNS = 40
MAX_DIFF_LINES = 2000
MAX_MESSAGE_CHARACTERS = 1000
MAX_NAME_BYTES = 200
# By default, nginx gives up on an answer with 4 KiB of headers.
MAX_NOTICE_BYTES = 3000

# A job is what another process does while the request waits. The counts are for each worker.
MAX_UPLOAD_BYTES = 128 << 20
MAX_JOB_SECONDS = 300
MAX_JOB_MEMORY_SHARE = 0.5
MAX_RUNNING_JOBS = 2
MAX_WAITING_JOBS = 2
MAX_REPLAYED_DECISIONS = 100_000
REPLAYED_DECISIONS = 10_000

# These are for the whole service.
MAX_TABLES = 20
MAX_STORED_BYTES = 1 << 30
MAX_RUNS = 100
MAX_RUNNING_RUNS = 2
MAX_WAITING_RUNS = 6
MAX_RUN_SECONDS = 3600
# A run keeps the gain tables of a tree's first nodes, each with a line for every input.
MAX_WORKING_LINES = 150_000
