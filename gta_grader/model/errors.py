"""The three kinds of failure: the user's, the agent's and ours."""


class InputError(Exception):
    """Bad input or set-up. Each problem names the file and the cause; the job does not start."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(self.problems)


class BrokenDeliverable(Exception):
    """The agent's failure, such as a corrupt file: a zero that counts."""


class CannotGrade(Exception):
    """Our failure, such as a missing program or a limit passed: the leaf is ungraded, never zero."""


def describe(fault: BaseException) -> str:
    """One line for a result. Only an unforeseen fault needs its type to be understood."""
    if isinstance(fault, InputError | BrokenDeliverable | CannotGrade):
        return str(fault)
    return f"{type(fault).__name__}: {fault}"
