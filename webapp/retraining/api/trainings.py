from datetime import datetime, time

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status

from training.progress import Progress
from webapp.accounts.access import UserRequest
from webapp.datasets.access import ADMINS
from webapp.retraining import curves, lifecycle, schedules, trainings
from webapp.retraining.models import Schedule, State, Training
from webapp.retraining.plans import Plan

router = Router(auth=ADMINS)


class WorkOut(Schema):
    id: int
    state: State
    error: str
    created_at: datetime
    finished_at: datetime | None


class TrainingOut(WorkOut):
    plan: Plan
    version_id: int | None
    schedule_id: int | None
    policy_id: int | None = Field(description="What it made, once it is `done`. Its comparison then starts by itself")


class ProgressOut(Schema):
    seconds_left: float | None = Field(description="Of the stage that is under way")
    steps: list[Progress]


class ScheduleIn(Plan):
    every: str | None = Field(None, description=", ".join(schedules.EVERY))
    at: time = time(2)
    zone: str = "UTC"
    after_approvals: int | None = Field(None, ge=1, le=1_000_000)


class ScheduleChange(Schema):
    enabled: bool


class ScheduleOut(Schema):
    id: int
    plan: Plan
    every: str
    at: time | None
    zone: str
    next_at: datetime | None
    after_approvals: int | None
    enabled: bool
    error: str


@router.post("/training/jobs", response={201: TrainingOut})
def start_training(request: UserRequest, body: Plan) -> Status[Training]:
    return Status(201, trainings.start(body, request.user))


@router.get("/training/jobs", response=list[TrainingOut])
def list_trainings(request: UserRequest) -> QuerySet[Training]:
    return Training.objects.all()


@router.get("/training/jobs/{int:number}", response=TrainingOut)
def get_training(request: UserRequest, number: int) -> Training:
    return get_object_or_404(Training, pk=number)


@router.get("/training/jobs/{int:number}/progress", response=ProgressOut)
def get_progress(request: UserRequest, number: int) -> ProgressOut:
    """Loss, reward terms, KL and sample rollouts, for each step so far."""
    training = get_object_or_404(Training, pk=number)
    steps = trainings.progress_of(training)
    return ProgressOut(seconds_left=curves.seconds_left(training, steps), steps=steps)


@router.post("/training/jobs/{int:number}/cancel", response=TrainingOut)
def cancel_training(request: UserRequest, number: int) -> Training:
    lifecycle.cancel(training := get_object_or_404(Training, pk=number))
    return training


@router.post("/training/jobs/{int:number}/resume", response=TrainingOut)
def resume_training(request: UserRequest, number: int) -> Training:
    """A job that failed or was cancelled goes on from its last checkpoint."""
    trainings.resume(training := get_object_or_404(Training, pk=number))
    return training


@router.post("/training/schedules", response={201: ScheduleOut})
def add_schedule(request: UserRequest, body: ScheduleIn) -> Status[Schedule]:
    """Give `every` or `after_approvals`."""
    plan = Plan(**body.model_dump(include=set(Plan.model_fields)))
    return Status(201, schedules.create(plan, request.user, body.every, body.at, body.zone, body.after_approvals))


@router.get("/training/schedules", response=list[ScheduleOut])
def list_schedules(request: UserRequest) -> QuerySet[Schedule]:
    return Schedule.objects.all()


@router.patch("/training/schedules/{int:number}", response=ScheduleOut)
def switch_schedule(request: UserRequest, number: int, body: ScheduleChange) -> Schedule:
    schedules.switch(schedule := get_object_or_404(Schedule, pk=number), body.enabled)
    return schedule


@router.delete("/training/schedules/{int:number}", response={204: None})
def delete_schedule(request: UserRequest, number: int) -> Status[None]:
    get_object_or_404(Schedule, pk=number).delete()
    return Status(204, None)
