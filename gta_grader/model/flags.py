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
# Such a task has no score, and is left out of the means.
NOTHING_TO_SCORE = "nothing_to_score"
MISSING_PICTURES = "missing_pictures"
PAGE_ERROR = "page_error"
MARKUP_ONLY = "markup_only"
PUBLISHED_DIFFERS = "published_differs"
DOUBTFUL = "doubtful"
ALREADY_SOLVED = "already_solved"
NOT_RESET = "not_reset"
