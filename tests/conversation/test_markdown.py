import re
from html import unescape

import pytest

from catchup.hub.conversation import code, markdown


def text_in(html):
    return unescape(re.sub(r"<[^>]+>", "", html))


@pytest.mark.parametrize(
    "source",
    [
        "<script>alert(1)</script>",
        '<img src=x onerror="alert(1)">',
        "[a](javascript:alert(1))",
        "[a](JaVaScRiPt&colon;alert(1))",
        "[a](data:text/html,x)",
        "[a](/sign-out)",
        "[a](//example.com)",
        "<vbscript:x>",
        "![a](data:image/png;base64,AAAA)",
        "[a][b]\n\n[b]: file:///etc/hosts",
        "see setup.py and ftp://example.com",
    ],
)
def test_html_and_unsafe_links_stay_text(source):
    assert set(re.findall(r"<(\w+)", markdown.render(source))) == {"p"}


def test_web_and_mail_links_open_apart_from_the_page():
    html = markdown.render('[docs](https://example.com/"x) http://example.com:81/a <mailto:a@example.com>')
    links = re.findall(r'<a href="([^"]+)" target="_blank" rel="noopener noreferrer nofollow">', html)
    assert links == ["https://example.com/%22x", "http://example.com:81/a", "mailto:a@example.com"]


def test_a_remote_image_is_only_a_link():
    html = markdown.render("![<b>chart</b>](https://example.com/a.png)")
    assert "<img" not in html
    assert "Image: &lt;b&gt;chart&lt;/b&gt;</a>" in html


def test_tables_align_without_a_style_attribute():
    html = markdown.render("| a |\n|--:|\n| 1 |")
    assert '<td class="to-right">1</td>' in html
    assert "style=" not in html


def test_code_is_highlighted_and_escaped():
    html = markdown.render('```python\nreturn "<b>"\n```\n```"><i>\n<u>\n```')
    assert '<span class="syntax-keyword">return</span>' in html
    assert text_in(html) == 'return "<b>"<u>'


@pytest.mark.parametrize("language", sorted(set(code.LANGUAGES.values())))
def test_highlighting_keeps_every_character(language):
    source = '\n\tif a < b: # "é\r\n/* x\n\n y */ `${z}` \\'
    assert text_in(code.highlight(source, code.lexer_named(language))) == source


def test_text_that_takes_too_long_is_shown_as_written(monkeypatch):
    monkeypatch.setattr(code, "RENDER_SECONDS", -1)
    assert markdown.render("**slow** <b>") == '<p class="verbatim">**slow** &lt;b&gt;</p>'
    assert code.highlight("return 1", code.lexer_named("py")) == "return 1"


@pytest.mark.parametrize("unit", ["[", "*a ", "> ", "![[", "|a", "`a``", "- ", "http://a.", "<a "])
def test_deep_or_repetitive_markdown_renders(unit):
    assert markdown.render(unit * (markdown.MAX_CACHED_CHARS // len(unit))).startswith("<")


def test_a_diff_marks_its_lines_even_inside_a_long_string():
    html = code.diff('@@\n x = """\n-old\n+<new>\n """\n@@\n+y', "a.py")
    assert [text_in(line) for line in re.findall(r"<ins>(.*?)\n</ins>", html)] == ["<new>", "y"]
    assert [text_in(line) for line in re.findall(r"<del>(.*?)\n</del>", html)] == ["old"]
