from ninja import Router

from webapp.annotations.api import cases, items, quality, queue

router = Router(tags=["Review"])
for part in (cases, queue, items, quality):
    router.add_router("", part.router, tags=["Review"])
