"""What a form sends."""

from unity_board.board import Board

Fields = dict[str, str]  # A box that is not ticked is empty.


def named_dispatch(board: Board, session: str) -> tuple[str, str | None]:
    """Its name and host."""
    host, _, name = session.rpartition("/")
    return name, board.dispatches.checked_host(host)
