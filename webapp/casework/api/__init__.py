from ninja import Router

from webapp.casework.api import cameras, searches, subjects

router = Router()
for part in (cameras, searches, subjects):
    router.add_router("", part.router)
