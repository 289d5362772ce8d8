"""What a scan says when it ends."""

from evenblur.archive.database import legible
from evenblur.archive.scan import Scan

GAPS = 5  # named, at most
COUNTS = {
    "scored": "scored",
    "error": "failed",
    "skipped": "skipped",
    "unchanged": "unchanged",
    "gone": "gone",
    "written": "written back",
}


def summarize(scan: Scan, seconds: float) -> list[str]:
    counts = (
        f"{scan.counts[key]:,} {words}"
        for key, words in COUNTS.items()
        if scan.counts[key] or key not in ("gone", "written")
    )
    totals = scan.ledger.totals()
    lines = [
        f"This run: {', '.join(counts)}, in {seconds:,.1f} s.",
        "In all: {usable:,} usable of {scored:,} scored ({sharp:,} sharp, {blurry:,} blurry, "
        "{undetermined:,} undetermined), {errors:,} failed, {skipped:,} skipped.".format(**totals),
    ]
    if totals["waiting"]:
        lines.append(f"New, changed or outdated, and not yet scored: {totals['waiting']:,}.")
    if scan.faults:
        lines.append(f"{scan.describe_faults()} The report says why.")
    if totals["by_other_models"]:
        lines.append(f"Another model scored {totals['by_other_models']:,}; --rescore redoes them.")
    gaps = scan.ledger.gaps()
    lines += [f"Not listed: {legible(name) or '.'}: {detail}" for name, detail in gaps[:GAPS]]
    if len(gaps) > GAPS:
        lines.append(f"Not listed: {len(gaps) - GAPS:,} more, which the report names.")
    return lines
