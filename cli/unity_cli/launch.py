"""Where the `unity` program starts, before Click is imported."""

from unity_core.system.startup import run_briskly


def main() -> int:
    return run_briskly(_run)


def _run() -> int:
    import gettext

    # Click would search the disk for a translation of each of its messages, and Unity has none.
    gettext.gettext = lambda message: message
    from unity_cli import main

    try:
        main.main()
    except SystemExit as leaving:
        if not isinstance(leaving.code, int):
            raise
        return leaving.code
    return 0
