"""The rule base: the kinds of event to look for, where they happen, and what they look like."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, TypeAdapter, ValidationError

from tool_runtime.cache import replacing
from tool_runtime.errors import InputError
from tool_runtime.home import home
from tool_runtime.validation import first_fault

SHIPPED = Path(__file__).with_name("rules.json")
MAX_PHRASE_CHARS = 200

Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_PHRASE_CHARS)]


class Rule(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    kind: Phrase = Field(description="The label of a finding, such as shoplifting. Several rules may share one")
    also_called: tuple[Phrase, ...] = Field((), max_length=20, description="Other names that a question may use")
    signs: tuple[Phrase, ...] = Field(
        min_length=1, max_length=20, description="Captions of a picture that shows it: a person climbing a fence"
    )
    calm: tuple[Phrase, ...] = Field(
        (), max_length=20, description="Captions of harmless pictures that look alike: a person walking past a fence"
    )
    places: tuple[Phrase, ...] = Field((), max_length=50, description="Where it can happen; empty for anywhere")
    check: Phrase | None = Field(None, description="What a vision-language model should check for")
    threshold: float = Field(
        1.7, ge=-5, le=10, description="How many logits better than anything calm a sign must fit. Higher is quieter"
    )
    zoom_weight: float = Field(
        0.3, ge=0, le=1, description="What a close view of the movement counts for, against the whole picture"
    )
    enabled: bool = True


_RULES = TypeAdapter(list[Rule])


def site_rules_path() -> Path:
    return home() / "anomaly-rules.json"


def shipped_rules() -> list[Rule]:
    return _RULES.validate_json(SHIPPED.read_bytes())


def load_rules() -> list[Rule]:
    """The site's rules, disabled ones included, or the shipped ones until the site saves its own."""
    path = site_rules_path()
    try:
        return _RULES.validate_json(path.read_bytes())
    except FileNotFoundError:
        return shipped_rules()
    except ValidationError as error:
        raise InputError(f"{path.name} is not a list of rules ({first_fault(error)}). Mend or delete it.") from error


def save_rules(rules: Sequence[Rule]) -> None:
    """Replace all of the site's rules."""
    with replacing(site_rules_path()) as scratch:
        scratch.write_bytes(_RULES.dump_json(list(rules), indent=2))


def reset_rules() -> None:
    """Go back to the shipped rules."""
    site_rules_path().unlink(missing_ok=True)
