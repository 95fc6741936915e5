from pydantic import BaseModel, ConfigDict, Field

from tool_runtime.errors import InputError
from webapp.annotations.desk import Desk
from webapp.annotations.sheet import Line


class Edit(BaseModel):
    model_config = ConfigDict(extra="forbid")

    def apply(self, desk: Desk) -> None:
        raise NotImplementedError


class PathEdit(Edit):
    path: int = Field(0, ge=0, description="0 is the trajectory itself, and the others are its other valid paths")

    def lines(self, desk: Desk) -> list[Line]:
        if self.path >= len(desk.sheet.paths):
            raise InputError(f"there is no path {self.path}")
        return desk.sheet.paths[self.path]

    def lines_to_rearrange(self, desk: Desk) -> list[Line]:
        if desk.item.drafting is not None:
            raise InputError("the policy is still drafting: wait for it, or stop it")
        return self.lines(desk)


class StepEdit(PathEdit):
    step: int = Field(ge=1, description="Its number, from 1")

    def line(self, desk: Desk) -> Line:
        if self.step > len(self.lines(desk)):
            raise InputError(f"there is no step {self.step}")
        return self.lines(desk)[self.step - 1]
