"""The one error that bad input raises."""

from bpviz.text import Message


class InputError(ValueError):
    """Input that bpviz cannot use. `str(error)` names the cause in English; `message` can do so in any language."""

    def __init__(self, key: str, /, **params: object) -> None:
        super().__init__(key)
        self.message = Message(f"error.{key}", **params)

    def __str__(self) -> str:
        return self.message.render()
