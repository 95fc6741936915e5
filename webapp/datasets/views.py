"""The pages only show. They act through the API."""

from itertools import islice

from django.conf import settings
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from tool_runtime.errors import InputError
from training.datasets import seal
from training.datasets.card import Card
from training.datasets.lines import SPLITS
from webapp.accounts.access import UserRequest, admins_only
from webapp.datasets import versions
from webapp.datasets.models import Item, Version, Withdrawal

MOST_SHOWN = 50


@admins_only
def datasets(request: UserRequest) -> HttpResponse:
    latest = versions.latest()
    withdrawals = list(Withdrawal.objects.filter(done=False))
    context = {
        "page": Paginator(Version.objects.select_related("made_by"), MOST_SHOWN).get_page(request.GET.get("page")),
        "pool": Item.objects.count(),
        "imported": Item.objects.filter(imported=True).count(),
        "new": (Item.objects.filter(approved_at__gte=latest.frozen_at) if latest else Item.objects).count(),
        "withdrawals": withdrawals,
        "busy": any(not each.error for each in withdrawals) or Version.objects.filter(state="queued").exists(),
        "most_bytes": settings.MAX_CHUNK_BYTES,
    }
    return render(request, "datasets/list.html", context)


@admins_only
def dataset(request: UserRequest, number: int) -> HttpResponse:
    version = get_object_or_404(Version, pk=number)
    context: dict[str, object] = {"version": version}
    if version.card:
        card = context["card"] = Card.model_validate(version.card)
        context["sides"] = [(side, card.splits[side], card.wording_in_training[side]) for side in SPLITS]
        counts = {"Kinds": card.kinds, "Verdicts": card.verdicts, "Sources": card.origins, "Calls by tool": card.tools}
        context["counts"] = [(title, counted.most_common()) for title, counted in counts.items()]
        try:
            context["left_out"] = list(islice(seal.left_out(version.fetched()), MOST_SHOWN))
            context["withdrawn"] = list(islice(seal.withdrawn(version.folder), MOST_SHOWN))
        except InputError as error:
            context["fault"] = error
    return render(request, "datasets/version.html", context)
