"""Where the `unity` program starts, before Click is imported."""

from unity_core.system.startup import run_briskly


def main() -> None:
    run_briskly(_run)


def _run() -> None:
    from unity_cli import main

    main.main()
