"""Run a training job, with no web app: python -m training.run JOB.json"""

import platform
import signal
import subprocess
import sys
from pathlib import Path

from filelock import FileLock, Timeout

from analysis.policies.base import PolicyError
from tool_runtime.errors import InputError, ModelError
from training.job import STOPPED, Job
from training.recipe import Launch, Recipe


def run(path: Path) -> int:
    """The exit status. On several machines, each runs this with the same job file and a shared output folder."""
    job = Job.read(path)
    recipe = job.resolved_recipe()
    try:
        job.output.mkdir(parents=True, exist_ok=True)
        lock = FileLock(job.output / f"lock-{platform.node()}").acquire(blocking=False)
    except Timeout:
        raise InputError(f"{job.output}: another job is running in this folder") from None
    except OSError as error:
        raise InputError(f"{job.output}: it cannot be written: {error.strerror}") from error
    with lock:
        _claim(job, recipe)
        if not job.policy_folder.exists():
            _train(job, recipe.launch, path)
    return 0 if job.policy_folder.exists() else STOPPED


def _claim(job: Job, recipe: Recipe) -> None:
    """Checkpoints fit only the job that wrote them. Where its media lie, and how often it saves, may change."""
    record = job.output / "started-as.json"
    terms = job.model_dump_json(include={"start_from", "datasets", "sandbox_weight", "seed"})
    terms += "\n" + recipe.model_dump_json(exclude={"description": True, "launch": {"checkpoint_minutes"}})
    if job.progress_file.exists() and record.read_text(encoding="utf-8") != terms:
        raise InputError(f"{job.output}: it holds a job with other settings. Give this one a folder of its own.")
    record.write_text(terms, encoding="utf-8")


def _train(job: Job, launch: Launch, path: Path) -> None:
    job.stop_file.unlink(missing_ok=True)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: job.stop_file.touch())

    from training.trainers.stages import prepare, run_stages

    prepared = prepare(job)
    if launch.processes == 1 and not launch.fsdp:
        run_stages(*prepared)
        return
    del prepared
    meeting = ["--standalone"] if launch.machines == 1 else [f"--nnodes={launch.machines}"]
    torchrun = ["torch.distributed.run", *meeting, f"--nproc-per-node={launch.processes // launch.machines}"]
    ended = subprocess.run([sys.executable, "-m", *torchrun, "-m", "training.trainers.stages", path], check=False)
    if ended.returncode and not job.stop_file.exists():
        raise ModelError("one of the training processes failed; its error is above")


if __name__ == "__main__":
    try:
        sys.exit(run(Path(sys.argv[1])))
    except (InputError, ModelError, PolicyError) as error:
        print(" ".join(str(error).splitlines()), file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
