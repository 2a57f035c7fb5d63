"""The manual, crawled by Scrapy: the same links and fields as the spec in `crawling.py`."""

from typing import ClassVar

from scrapy import Request
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule


def text(selection):
    return " ".join(selection.xpath("string()").get("").replace("\u200b", "").split())


class Manual(CrawlSpider):
    name = "manual"
    allowed_domains = ("127.0.0.1",)
    rules = (Rule(LinkExtractor(), callback="parse_page", follow=True),)
    custom_settings: ClassVar = {
        "ROBOTSTXT_OBEY": True,
        "LOG_LEVEL": "WARNING",
        "TELNETCONSOLE_ENABLED": False,
        "COOKIES_ENABLED": False,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
        "DOWNLOAD_DELAY": 0,
    }

    async def start(self):
        yield Request(self.url)  # unlike `start_urls`, this counts as seen

    def parse_start_url(self, response):
        return self.parse_page(response)

    def parse_page(self, response):
        following = response.css("link[rel=next]::attr(href)").get()
        yield {
            "url": response.url,
            "title": text(response.css("title")),
            "part": text(response.css(".navheader th[width]")),
            "next": following and response.urljoin(following),
        }
