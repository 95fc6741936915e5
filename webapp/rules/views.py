from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from analysis.caveats import kinds_dropped
from tool_runtime.anomaly.rules import Rule, load_rules, shipped_rules
from tool_runtime.errors import InputError
from webapp.accounts.access import UserRequest, admins_only
from webapp.rules import store
from webapp.rules.forms import RuleForm


@admins_only
def rules(request: UserRequest) -> HttpResponse:
    words = request.GET.get("q", "").strip()
    context: dict[str, object] = {"words": words, "is_changed": store.fetch().exists()}
    with _saying_why_not(request):
        everything, shipped = load_rules(), [rule.model_copy(update={"enabled": True}) for rule in shipped_rules()]
        context["total"], context["dropped"] = len(everything), kinds_dropped(everything)
        context["rows"] = [
            {"rule": rule, "key": store.key_of(rule), "own": rule.model_copy(update={"enabled": True}) not in shipped}
            for rule in sorted(everything, key=lambda rule: rule.kind.casefold())
            if _mentions(rule, words)
        ]
    return render(request, "rules/list.html", context)


@admins_only
def edit(request: UserRequest, key: str | None = None) -> HttpResponse:
    """Without a key, a new rule."""
    form = RuleForm(request.POST if request.method == "POST" else None)
    try:
        if key and not form.is_bound:
            form.initial = store.find(key).model_dump()
        elif rule := form.rule():
            store.save(rule, replacing=key)
            messages.success(request, f"Saved the rule for {rule.kind}. It applies from the next check.")
            return redirect("rules")
    except InputError as error:
        if not form.is_bound:
            messages.error(request, str(error))
            return redirect("rules")
        form.add_error(None, str(error))
    return render(request, "rules/edit.html", {"form": form, "key": key})


@require_POST
@admins_only
def switch(request: UserRequest, key: str, enabled: bool) -> HttpResponse:
    with _saying_why_not(request):
        rule = store.find(key)
        store.save(rule.model_copy(update={"enabled": enabled}), replacing=key)
        messages.success(request, f"Switched {'on' if enabled else 'off'} the rule for {rule.kind}.")
    return redirect("rules")


@require_POST
@admins_only
def delete(request: UserRequest, key: str) -> HttpResponse:
    with _saying_why_not(request):
        messages.success(request, f"Deleted the rule for {store.delete(key).kind}.")
    return redirect("rules")


@require_POST
@admins_only
def restore(request: UserRequest) -> HttpResponse:
    store.restore()
    messages.success(request, "The shipped rules are back.")
    return redirect("rules")


def _mentions(rule: Rule, words: str) -> bool:
    text = " ".join([rule.kind, *rule.also_called, *rule.signs, *rule.calm, *rule.places]).casefold()
    return all(word in text for word in words.casefold().split())


@contextmanager
def _saying_why_not(request: UserRequest) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        messages.error(request, str(error))
