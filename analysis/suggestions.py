"""Questions to offer an analyst who has not typed one."""

SUGGESTED_QUESTIONS = (
    "Is anything wrong here?",
    "Is there fire or smoke?",
    "Was there a fight?",
    "Did anyone fall?",
    "Is anyone armed?",
    "How many people are there?",
    "What kind of place is this?",
)
