"""A project's guidelines as HTML."""

from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

# This preset escapes raw HTML and refuses script addresses. A picture would load from another server.
_MARKDOWN = MarkdownIt("js-default").disable("image")


def as_html(markdown: str) -> SafeString:
    tokens = _MARKDOWN.parse(markdown)
    for token in tokens:
        token.attrs.pop("style", None)
        for link in (child for child in token.children or () if child.type == "link_open"):
            link.attrs |= {"target": "_blank", "rel": "noopener noreferrer"}
    return mark_safe(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))
