"""The display of results."""

from dataclasses import dataclass, field

from solarscale.core.display import MAX_DISPLAYED_ROWS, add_display_methods


@dataclass
class Result:
    name: str
    rows: list
    hidden: str = field(default="private", repr=False)


def test_html_escapes_text_and_counts_omitted_rows():
    result = Result("<script>", [{"<b>": "<img src=x>"}] * (MAX_DISPLAYED_ROWS + 5))
    add_display_methods(result)
    html = result._repr_html_()
    assert all(text not in html for text in ("<script>", "<b>", "<img", "private"))
    assert html.count("&lt;img src=x&gt;") == MAX_DISPLAYED_ROWS
    assert "and 5 more" in html


def test_repr_replaces_large_collections_by_their_size():
    result = Result("a", [{"value": 1}] * 1000)
    add_display_methods(result)
    assert repr(result) == "Result(name='a', rows=<1,000 items>)"
