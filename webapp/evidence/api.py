from ninja import Router

from webapp.evidence.routes import exports, findings, redaction

router = Router(tags=["Evidence"])
for part in (findings, redaction, exports):
    router.add_router("", part.router)
