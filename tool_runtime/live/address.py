"""A stream's address. All of it but the host counts as secret, since tokens travel in paths and queries too."""

from urllib.parse import SplitResult, quote, urlsplit

from tool_runtime.errors import InputError

FORMATS = {"rtsp": "rtsp", "rtsps": "rtsp", "http": "hls", "https": "hls"}
MAX_ADDRESS_CHARS = 1000


def checked(address: str, schemes: tuple[str, ...] = tuple(FORMATS)) -> SplitResult:
    """No refusal quotes the address."""
    if len(address) > MAX_ADDRESS_CHARS:
        raise InputError(f"the address is over the limit of {MAX_ADDRESS_CHARS} characters")
    if not (address.isascii() and address.isprintable()) or " " in address:
        raise InputError("the address holds a space or another character that must be percent-encoded")
    try:
        parts = urlsplit(address)
        has_host = bool(parts.hostname) and parts.port != 0
    except ValueError:
        has_host = False
    if not address.lower().startswith(tuple(f"{scheme}://" for scheme in schemes)):
        raise InputError(f"the address must begin with {', '.join(f'{scheme}://' for scheme in schemes)}")
    # With an unescaped / ? or # in a password, its start would be taken for the host, and shown.
    if not has_host or "#" in address or address.count("@") > parts.netloc.count("@"):
        raise InputError("the address needs a host and a valid port; percent-encode @ in a path, / ? # in a password")
    return parts


def with_login(address: str, username: str = "", password: str = "") -> str:
    parts = checked(address)
    if username or password:
        login = f"{quote(username, safe='', errors='replace')}:{quote(password, safe='', errors='replace')}"
        parts = parts._replace(netloc=f"{login}@{parts.netloc.rpartition('@')[2]}")
    return checked(parts.geturl()).geturl()


def public_part(address: str) -> str:
    parts = urlsplit(address)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
