"""The marks on a verdict or a task that deserve a person's look."""

# On a verdict.
UNVERIFIED = "unverified"
EXCERPTS = "excerpts"
TEXT_ONLY = "text_only"
SPLIT = "split"

# On a task.
HIDDEN_TEXT = "hidden_text"
FORGED_MARKUP = "forged_markup"
BROKEN_FILE = "broken_file"
UNREAD = "unread"
COPIED_INPUT = "copied_input"
SKIPPED_FILE = "skipped_file"
NO_STAGES = "no_stages"
NOTHING_DELIVERED = "nothing_delivered"
