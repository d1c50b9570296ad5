"""What can go wrong, by how much of the run it spoils."""


class SetupError(Exception):
    """Nothing can be done: a program is missing or has died."""


class CaseError(Exception):
    """One case has no answer. The others may."""


class ChanceError(CaseError):
    """The case has more than one true outcome, so it proves nothing."""


class ApiError(CaseError):
    """The API server refused a request."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status
