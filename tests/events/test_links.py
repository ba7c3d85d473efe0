import pytest

from sessions_app.transcript import links


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Open http://localhost:8000/admin.", ["http://localhost:8000/admin"]),
        ("(see https://example.org/wiki/Rust_(language))", ["https://example.org/wiki/Rust_(language)"]),
        ("[https://a.example](https://b.example/x), then", ["https://a.example", "https://b.example/x"]),
        ("**https://example.org/a?b[]=1&c=2**", ["https://example.org/a?b[]=1&c=2"]),
        ("`http://[::1]:3000/` or <http://[::1]:3000/>", ["http://[::1]:3000/"]),
        ("https://bot:p@ss@example.org:8443/@scope/x", ["https://example.org:8443/@scope/x"]),
        ("https://example.org/?page=2&access_token=abc", ["https://example.org/?page=2"]),
        ("请看https://example.org/文档。谢谢", ["https://example.org/文档"]),
        ("http:// https://... http://${HOST}/x http://[oops]/ ftp://example.org", []),
    ],
)
def test_urls_are_found_whole_and_clean(text, expected):
    assert links.find(text) == expected


def test_labels_are_compact():
    assert links.label("https://github.com/acme/shop/pull/12") == "acme/shop#12"
    assert links.label("https://www.example.org/docs/?utm=1") == "example.org/docs"
    assert links.label(f"https://example.org/docs/{'deep/' * 20}page") == "example.org/docs/…/page"
