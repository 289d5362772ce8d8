"""The distribution of blur, as inline SVG."""

from collections.abc import Sequence

import numpy as np

from evenblur.archive.reports.markup import Markup, tag

WIDTH, HEIGHT, MARGIN = 960, 220, 44  # of the plot, in SVG units
BARS_TO_LIMIT = 10  # so that max_blur falls between two bars
BARS = 40


def histogram(blurs: Sequence[float], max_blur: float) -> Markup:
    """The last bar holds everything beyond it."""
    step = max_blur / BARS_TO_LIMIT
    bars = np.ceil(np.asarray(blurs) / max_blur * BARS_TO_LIMIT).clip(1, BARS).astype(int) - 1
    counts = np.bincount(bars, minlength=BARS).tolist()
    tallest, pitch = max(counts), WIDTH / BARS
    parts = [
        tag("line", x1=0, x2=WIDTH, y1=0, y2=0, class_="grid"),
        tag("text", f"{tallest:,}", x=-6, y=4, text_anchor="end"),
        tag("text", 0, x=-6, y=HEIGHT + 4, text_anchor="end"),
    ]
    for bar, count in enumerate(counts):
        start = f"{bar * step:.3g}"
        if count:
            span = f"{start} to {(bar + 1) * step:.3g}" if bar < BARS - 1 else f"over {start}"
            height = max(HEIGHT * count / tallest, 2)
            box = {"x": bar * pitch + 1, "y": HEIGHT - height, "width": pitch - 2, "height": height}
            verdict = "sharp" if bar < BARS_TO_LIMIT else "blurry"
            parts.append(tag("rect", tag("title", f"{count:,} at {span}"), class_=verdict, **box))
        if bar % 5 == 0:
            parts.append(tag("text", start, x=bar * pitch, y=HEIGHT + 18, text_anchor="middle"))
    limit = BARS_TO_LIMIT * pitch
    parts += [
        tag("text", "more", x=WIDTH - pitch / 2, y=HEIGHT + 18, text_anchor="middle"),
        tag("text", "blur, in pixels", x=WIDTH / 2, y=HEIGHT + 38, text_anchor="middle"),
        tag("line", x1=0, x2=WIDTH, y1=HEIGHT, y2=HEIGHT, class_="axis"),
        tag("line", x1=limit, x2=limit, y1=-22, y2=HEIGHT, class_="limit"),
        tag("text", "sharp", x=limit - 8, y=-10, text_anchor="end"),
        tag("text", f"blurry: over {max_blur:g}", x=limit + 8, y=-10),
    ]
    view = f"{-1.4 * MARGIN} -28 {WIDTH + 1.8 * MARGIN} {HEIGHT + MARGIN + 28}"
    return tag("svg", *parts, viewBox=view, role="img", aria_label="Items by blur")
