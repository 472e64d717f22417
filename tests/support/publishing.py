"""Made-up articles, and feeds of them."""

import random
from email.utils import format_datetime
from html import escape


def story(seed, sentences=12):
    """Of sentences that no story with another seed has. Each is about 85 bytes."""
    rng = random.Random(seed)

    def word():
        return "".join(rng.choice("bdfgklmnprstv") + rng.choice("aeiou") for _ in range(3))

    words = [word() for _ in range(150)]
    lines = [f"The {' '.join(rng.sample(words, 11))}." for _ in range(sentences)]
    return "\n".join(" ".join(lines[at : at + 4]) for at in range(0, sentences, 4))


def rss(*articles, title="Harbour news"):
    def item(article):
        date = article.published_at and format_datetime(article.published_at)
        fields = {"title": article.title, "link": article.url, "pubDate": date}
        fields["description"] = article.snippet
        return "".join(f"<{name}>{escape(text)}</{name}>" for name, text in fields.items() if text)

    items = "".join(f"<item>{item(article)}</item>" for article in articles)
    return f'<rss version="2.0"><channel><title>{title}</title>{items}</channel></rss>'
