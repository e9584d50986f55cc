"""The exception that all bad input raises."""

from bpviz.text import Message


class InputError(ValueError):
    """Raised for input that bpviz cannot use. It is a `ValueError`, and `str(error)` names the cause in English.

    Args:
        key: The message's key under `[error]` in the text catalogue.
        params: The values for the message's placeholders.

    Attributes:
        message: The cause, which `message.render(lang)` gives in any of bpviz's languages.
    """

    def __init__(self, key: str, /, **params: object) -> None:
        super().__init__(key)
        self.message = Message(f"error.{key}", **params)

    def __str__(self) -> str:
        return self.message.render()
