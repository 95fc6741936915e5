"""Ask a service whether it is well. Each probe returns the fault in one line, with no password in it, or None."""

import httpx
import psycopg
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from webapp.launcher.ports import LOOPBACK

TIMEOUT_S = 5


def postgres_fault(url: str) -> str | None:
    try:
        psycopg.connect(url, connect_timeout=TIMEOUT_S).close()
    except psycopg.OperationalError as error:
        return str(error).splitlines()[0]
    except psycopg.Error:  # its message would quote the address
        return "it is not of the form postgresql://USER:PASSWORD@HOST:PORT/NAME"
    return None


def redis_fault(url: str) -> str | None:
    try:
        with redis.Redis.from_url(url, socket_timeout=TIMEOUT_S, retry=Retry(NoBackoff(), 0)) as client:
            client.ping()
    except redis.RedisError as error:
        return str(error).rstrip(".")
    except ValueError:
        return "it is not of the form redis://:PASSWORD@HOST:PORT/0"
    return None


def web_answers(host: str, port: int) -> bool:
    """Any answer will do, since `/healthz` speaks for other machines too."""
    address = httpx.URL(scheme="http", host={"0.0.0.0": LOOPBACK, "::": "::1"}.get(host, host), port=port)
    try:
        httpx.get(address.join("/healthz"), headers={"Host": LOOPBACK}, timeout=TIMEOUT_S, trust_env=False)
    except httpx.TransportError:
        return False
    return True
