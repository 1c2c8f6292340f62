import pytest

from tests.data.text.corpora import words_of
from topicstrata.data.text.tokenizer import Tokenizer


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("C++, C#, F#? (.NET) R, Node.js.", "c++ c# f# .net r node.js"),
        ("5G 3D 401k H1N1 2.4GHz", "5g 3d 401k h1n1 2.4ghz"),
        ("Wi‑Fi COVID-19 SARS-CoV-2 AT&T O’Brien", "wi-fi covid-19 sars-cov-2 at&t o'brien"),
        ("42 3.5 2nd 10am 1990s 2020-01-02 (c) R. Smith", "smith"),
        ("the US, the U.S. and us", "the u.s. the u.s. and us"),
        ("học_sinh sound_quality _stressed_ #hashtag", "học_sinh sound_quality stressed hashtag"),
        ("won't can’t ain't DON'T do n't", "not not not not do not"),
        ("I'm they’re we've it's Bob's dogs'", "i they we it bob dogs"),
        ("l'hôtel d'Italie qu'il dell'anno", "hôtel italie il anno"),
        ("İstanbul ISTANBUL ﬁle Ｅｃｈｏ™ hy\u00adphen", "istanbul istanbul file echo hyphen"),
        ("مَدْرَسَة مـدرسة أسعار", "مدرسة مدرسة اسعار"),
        ("हिन्दी भाषा 雨 밥", "हिन्दी भाषा 雨 밥"),
        ("see\u00a0www.a.org\u3000[docs](https://a.org/b) me@a.org", "see docs"),
        ("notes 我们在大学里学习 " + "x" * 99 + " M" + "AB)C" * 15, "notes"),
    ],
)
def test_words(text, words):
    assert words_of(text) == words.split()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('<div class="body"><p style="font:arial">good&nbsp;it&#x27;s</p><br /></div>', "good it"),
        ("one<br>two<P>three <img src=a.png alt='big cat'>", "one two three"),
        ("<style>p {color: red}</style><script>if (a<b) go()</script><!-- x -->text", "text"),
        (
            '&lt;FONT face="verdana,arial"&gt;bid&lt;/FONT&gt; firm #39;s quot;no quot;',
            "bid firm no",
        ),
        ("caf&eacute; R&amp;amp;D CO<sub>2</sub> <jats:p>aim</jats:p>", "café r&d co2 aim"),
        ("[quote=ann]hello[/quote] items[index]", "hello items index"),
        ("<p>if low<high and top>end</p>", "if low high and top end"),
        (
            "low < high, top > end &amp; List<String> <stdio.h>",
            "low high top end list string stdio.h",
        ),
        ("<b>so</b> a<b and top>end", "so a b and top end"),
        ("&amp; if lo<hi then go=1, hi>lo", "if lo hi then go hi lo"),
        ("algo- \r\nrithm, a list -\nof Anglo-\nSaxons", "algorithm a list of anglo saxons"),
        ("centre the <div>", "centre the div"),
        ("<code>&lt;span id=main&gt;</code>", "span id main"),
    ],
)
def test_markup_is_gone_and_code_is_not(text, words):
    assert words_of(text) == words.split()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_of_mail_headers_only_the_subject_is_text(newline):
    mail = (
        "From: ann@example.org (Ann Lee)\nSubject: Re: Late parcel\nOrganization: Acme\n"
        "X-Mailer: Pine\nLines: 4\n\nOn Monday, Bob wrote:\n> Where?\nNote: here\nE-mail: broken"
    )
    expected = "late parcel where note here e-mail broken"
    assert words_of(mail.replace("\n", newline)) == expected.split()


def test_a_form_is_not_mail():
    assert words_of("From: Leeds\nTo: York") == ["from", "leeds", "to", "york"]


def test_turkish_and_chinese():
    assert words_of("IŞIK İzmir'de", Tokenizer(language="tr")) == ["ışık", "izmir"]
    assert {"大学", "学习", "c++"} <= set(words_of("我们在大学里学习C++", Tokenizer(language="zh")))
