from ninja import Router

from webapp.retraining.api import policies, trainings

router = Router(tags=["Retraining"])
router.add_router("", policies.router)
router.add_router("", trainings.router)
