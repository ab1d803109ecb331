import pytest
from playwright.sync_api import expect

from tests.support.board import chromium, own_tmux
from tests.support.dispatcher import Dispatcher

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    context, errors = browser.new_context(viewport={"width": 1300, "height": 900}), []
    context.on("weberror", lambda failure: errors.append(failure.error))
    context.on("console", lambda message: "Content Security Policy" in message.text and errors.append(message.text))
    yield context.new_page()
    context.close()
    assert errors == []


@pytest.fixture
def client(sandbox, client):
    """Background commands, the client's daemon and dispatches all outlive its terminal."""
    with own_tmux(sandbox):
        yield client


@pytest.fixture
def dispatch(project, client):
    client.trust(project)
    return Dispatcher(client, project)
