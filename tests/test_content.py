import pytest
from support import scraped

SITE = "https://town.example"


def cleaned(html, *rules):
    return (
        scraped(
            f"<div id=i><a href=/a>A</a><div id=d>{html}</div></div>",
            "Item selector = #i",
            "Item description selector = #d",
            *rules,
        )
        .items[0]
        .description[5:-6]
    )


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<img src="/img/blank.gif" data-lazy-src="p.jpg">', f'<img src="{SITE}/news/p.jpg">'),
        (
            '<img srcset="s.jpg 1x, /w_2,h_3/l.jpg 2x">',
            f'<img srcset="{SITE}/news/s.jpg 1x, {SITE}/w_2,h_3/l.jpg 2x" src="{SITE}/w_2,h_3/l.jpg">',
        ),
        ('<img src="data:,"><noscript><img src="/p.jpg"></noscript>', f'<img src="{SITE}/p.jpg">'),
        ('<img data-src="/p.jpg"><noscript><img src="/p.jpg"></noscript>', f'<img src="{SITE}/p.jpg">'),
        ('<img src="/p.jpg" srcset="javascript:x 2x" onerror="x()">', f'<img src="{SITE}/p.jpg">'),
        ('x<img src="/t.gif" width="1" height="1">', "x"),
        (
            '<iframe src="//www.youtube.com/embed/a1?x" title="Talk"></iframe>',
            '<a href="https://www.youtube.com/watch?v=a1">Talk</a>',
        ),
        ('x<iframe src="javascript:x()"></iframe><style>p{}</style>', "x"),
        (
            '<audio><source src="a.mp3"></audio>',
            f'<audio controls=""><source src="{SITE}/news/a.mp3"></audio>',
        ),
        (
            '<video src="/v.mp4" poster="/p.jpg"></video>',
            f'<video src="{SITE}/v.mp4" poster="{SITE}/p.jpg" controls=""></video>',
        ),
        (
            "<pre><code>a  b\n c</code></pre><ol start=3><li>x</ol>",
            '<pre><code>a  b\n c</code></pre><ol start="3"><li>x</li></ol>',
        ),
    ],
)
def test_a_description_is_safe_and_whole(html, expected):
    assert cleaned(html) == expected


def test_remove_selector_and_untranslated_links():
    assert (
        cleaned('<p class=ad>Buy</p><a href="x">x</a>', "Remove selector = .ad", "Translate relative links = 0")
        == '<a href="x">x</a>'
    )


def test_a_bare_table_row_keeps_its_cells():
    (item,) = scraped("<table><tr><td>A<td>B</table>", "Item selector = tr").items
    assert item.description == "<table><tbody><tr><td>A</td><td>B</td></tr></tbody></table>"


@pytest.mark.parametrize(
    ("href", "link"),
    [
        (" ../a b/é?x=1 ", f"{SITE}/a%20b/%C3%A9?x=1"),
        ("//bücher.example/100%", "https://xn--bcher-kva.example/100%25"),
        ("javascript:go()", ""),
        ("file:///notes.txt", ""),
        ("http://[broken", ""),
    ],
)
def test_links_are_valid_and_harmless(href, link):
    assert scraped(f'<li><a href="{href}">A</a>', "Item selector = li").items[0].link == link
