"""Which hosts belong to one owner, by the Public Suffix List."""

from urllib.parse import urlsplit

from tldextract import TLDExtract

# Only the list that comes with the library: nothing is fetched, and no cache is written.
_split_host = TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)


def domain_of(url: str) -> tuple[str, int | None]:
    """Return the domain that a URL's owner has registered, such as shop.co.uk for api.shop.co.uk, and the port."""
    address, host = urlsplit(url), _split_host(url)
    if host.suffix:
        return f"{host.domain}.{host.suffix}", address.port
    # An ending that is not on the list counts as a suffix of one label. An IP address has no subdomain.
    return f"{host.subdomain.rpartition('.')[2]}.{host.domain}".lstrip("."), address.port
