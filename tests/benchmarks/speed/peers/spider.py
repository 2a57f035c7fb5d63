"""The manual, crawled by Scrapy: the same links and fields as the spec in `crawling.py`.

It drops known links before making a Request of them. A CrawlSpider, or `response.follow` with the
duplicate filter alone, takes longer.
"""

from typing import ClassVar

from scrapy import Request, Spider


def text(selection):
    return " ".join(selection.xpath("string()").get("").replace("\u200b", "").split())


class Manual(Spider):
    name = "manual"
    allowed_domains = ("127.0.0.1",)
    custom_settings: ClassVar = {
        "ROBOTSTXT_OBEY": True,
        "LOG_LEVEL": "WARNING",
        "TELNETCONSOLE_ENABLED": False,
        "COOKIES_ENABLED": False,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
        "DOWNLOAD_DELAY": 0,
    }

    async def start(self):
        self.seen = {self.url}
        yield Request(self.url)

    def parse(self, response):
        following = response.css("link[rel=next]::attr(href)").get()
        yield {
            "url": response.url,
            "title": text(response.css("title")),
            "part": text(response.css(".navheader th[width]")),
            "next": following and response.urljoin(following),
        }
        for href in {href.partition("#")[0] for href in response.css("a::attr(href)").getall()}:
            url = response.urljoin(href)
            if url.startswith("http") and url not in self.seen:
                self.seen.add(url)
                yield Request(url)
