"""Counts and dollars as the tables and the board show them."""

from unity_workflow.usage.report import Total


def short_count(count: float) -> str:
    """Three digits at most, as in 45.8M."""
    rounded = float(f"{count:.3g}")
    for size, suffix in ((10**9, "B"), (10**6, "M"), (10**3, "k")):
        if rounded >= size:
            return f"{rounded / size:g}{suffix}"
    return f"{rounded:g}"


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.1 else f"${amount:.4f}"


def cost_text(total: Total) -> str:
    """The cost, with "~" if it is a share and "+" if some requests have none yet."""
    if total.usd is None:
        return "-"
    text = dollars(total.usd)
    if total.estimated:
        text = f"~{text}"
    if total.unpriced:
        text += "+"
    return text
