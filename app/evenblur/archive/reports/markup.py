"""Building HTML in which text stays text."""

from html import escape


class Markup(str):
    """HTML that needs no more escaping."""


def tag(name: str, /, *children: object, **attributes: object) -> Markup:
    """An element. `class_` gives `class`, and `aria_label` gives `aria-label`."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(str(value))}"'
        for key, value in attributes.items()
    )
    end = "" if name == "img" else f"</{name}>"
    return Markup(f"<{name}{written}>{join(*children)}{end}")


def join(*parts: object) -> Markup:
    return Markup(
        "".join(part if isinstance(part, Markup) else escape(str(part)) for part in parts)
    )
