import pytest


@pytest.fixture
def ask(api_judge):
    """The faults in the answer to one question."""
    return lambda question: dict(api_judge.answers([question]))[question].faults
