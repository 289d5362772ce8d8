"""The report as one HTML file, which loads nothing and runs no script."""

import json
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import median
from string import Template

from evenblur.archive.reports.digest import Digest, Tally
from evenblur.archive.reports.histogram import histogram
from evenblur.archive.reports.markup import Markup, join, tag
from evenblur.archive.reports.rows import Row, legible
from evenblur.archive.reports.thumbnails import thumbnail

GROUPS = 1000  # rows of a table, at most
COUNTS = {
    "sharp": "Sharp",
    "blurry": "Blurry",
    "undetermined": "Undetermined",
    "error": "Errors",
}


def render_page(rows: Iterable[Row], waiting: int, *, thumbnails: bool = False) -> str:
    digest = Digest(rows)
    parts = [_heading(digest, waiting), _totals(digest.total)]
    if digest.total.blurs:
        chart = histogram(digest.total.blurs, min(digest.max_blurs))
        parts.append(_section("Distribution of blur", chart))
    parts += [_groups(name, groups) for name, groups in digest.groups.items() if groups]
    for title, extremes in (("Best items", digest.best), ("Worst items", digest.worst)):
        if extremes:
            shown = _gallery(extremes) if thumbnails else _extremes(extremes)
            parts.append(_section(title, shown))
    if digest.errors:
        lines = [[_name(row), row.outcome.detail] for row in digest.errors]
        note = _cut_note(len(lines), digest.total.counts["error"], "first")
        parts.append(_section("Errors", note, _table(["Item", "Error"], lines)))
    if digest.skipped:
        reasons = [[code, f"{count:,}"] for code, count in digest.skipped.most_common()]
        parts.append(_section("Skipped", _table(["Reason", "Items"], reasons)))
    template = Template(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    return template.substitute(body="\n".join(parts))


def _heading(digest: Digest, waiting: int) -> Markup:
    facts = sorted(digest.roots)
    if digest.models:
        facts.append(f"model {', '.join(sorted(digest.models))}")
        facts.append(f"max_blur {', '.join(f'{each:g}' for each in sorted(digest.max_blurs))}")
    notice = tag("p", f"The scan has yet to reach {waiting:,} more.", class_="notice")
    return tag(
        "header", tag("h1", "Blur report"), _note(" · ".join(facts)), notice if waiting else ""
    )


def _totals(total: Tally) -> Markup:
    figures = [
        ("items", "Items", total.items),
        ("usable", f"Usable ({total.usable_share:.0%})", total.counts["usable"]),
        *((key, label, total.counts[key]) for key, label in COUNTS.items()),
    ]
    cards = (
        tag("div", tag("dt", label), tag("dd", f"{count:,}"), class_=key)
        for key, label, count in figures
    )
    return tag("dl", *cards)


def _groups(name: str, groups: dict[str, Tally]) -> Markup:
    ranked = sorted(groups.items(), key=lambda pair: (pair[1].usable_share, pair[0]))[:GROUPS]
    # Folders are shown from the last one that they all share.
    shared = os.path.commonpath(groups).rpartition("/")[0] + "/" if name == "folder" else ""
    lines = [
        [
            group.removeprefix(shared),
            f"{tally.items:,}",
            join(f"{tally.usable_share:.0%} ", tag("meter", value=f"{tally.usable_share:.3f}")),
            *(f"{tally.counts[key]:,}" for key in COUNTS),
            f"{median(tally.blurs):.2f}" if tally.blurs else "",
        ]
        for group, tally in ranked
    ]
    note = _cut_note(len(lines), len(groups), "least usable")
    header = [name.title(), "Items", "Usable", *COUNTS.values(), "Median blur"]
    return _section(f"By {name}", note, _table(header, lines))


def _extremes(rows: Sequence[Row]) -> Markup:
    lines = [
        [
            join(_name(row), _video_note(row)),
            row.outcome.verdict,
            f"{row.outcome.blur:.2f}",
            "" if row.outcome.sharp_fraction is None else f"{row.outcome.sharp_fraction:.0%}",
            f"{row.outcome.valid_fraction or 0:.0%}",
        ]
        for row in rows
    ]
    return _table(["Item", "Verdict", "Blur", "Sharp share", "Valid share"], lines)


def _gallery(rows: Sequence[Row]) -> Markup:
    figures = []
    for row in rows:
        address = thumbnail(row)
        picture = tag("img", src=address, alt="") if address else tag("div", "Can't be fetched")
        blur = tag("strong", f"{row.outcome.verdict}, {row.outcome.blur:.2f}")
        caption = tag("figcaption", blur, _note(_name(row)), _video_note(row))
        figures.append(tag("figure", picture, caption))
    return tag("div", *figures, class_="gallery")


def _video_note(row: Row) -> str:
    outcome = row.outcome
    if outcome.scored_frames is None:
        return ""
    best = ", ".join(str(each["frame"]) for each in json.loads(outcome.best_frames or "[]"))
    usable = f"{outcome.usable_frames:,} of {outcome.scored_frames:,} frames usable"
    return _note(f"{usable}; the best: {best}" if best else usable)


def _table(header: Sequence[str], lines: Iterable[Sequence[object]]) -> Markup:
    head = tag("thead", tag("tr", *(tag("th", cell) for cell in header)))
    body = tag("tbody", *(tag("tr", *(tag("td", cell) for cell in line)) for line in lines))
    return tag("div", tag("table", head, body), class_="table", tabindex=0)


def _section(title: str, *content: object) -> Markup:
    return tag("section", tag("h2", title), *content, id=title.lower().replace(" ", "-"))


def _cut_note(shown: int, count: int, which: str) -> str:
    return _note(f"The {which} {shown:,} of {count:,}. The CSV has all.") if shown < count else ""


def _note(text: str) -> Markup:
    return tag("p", text, class_="note")


def _name(row: Row) -> str:
    return legible(row.name) or "(the whole source)"
