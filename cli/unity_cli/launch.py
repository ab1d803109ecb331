"""Where the `unity` program starts, before Click is imported."""

from unity_core.system.startup import run_briskly


def main() -> int:
    return run_briskly(_run)


def _run() -> int:
    from unity_cli import main

    try:
        main.main()
    except SystemExit as leaving:
        if not isinstance(leaving.code, int):
            raise
        return leaving.code
    return 0
