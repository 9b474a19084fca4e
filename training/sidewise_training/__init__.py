"""Fine-tunes a small vision-language model on spatial questions, and serves it."""


class InputError(Exception):
    """Bad usage or unreadable input. The message is all that the user sees, so it names the cause and the fix."""
