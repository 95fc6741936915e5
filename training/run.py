"""Run a training job, with no web app: python -m training.run JOB.json"""

import os
import platform
import signal
import subprocess
import sys
from pathlib import Path

from filelock import FileLock, Timeout

from tool_runtime.errors import InputError, ModelError
from training.faults import fault_left
from training.job import STOPPED, Job
from training.recipe import Launch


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
        job.claim_folder()
        if not job.policy_folder.exists():
            _train(job, recipe.launch, path)
    return 0 if job.policy_folder.exists() else STOPPED


def _train(job: Job, launch: Launch, path: Path) -> None:
    job.stop_file.unlink(missing_ok=True)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: job.stop_file.touch())
    if launch.processes > 1 or launch.fsdp:
        _launch(job, launch, path)
        return
    # TRL refuses to run in one process that sees several GPUs.
    os.environ["CUDA_VISIBLE_DEVICES"] = os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0]

    from training.trainers.stages import run_job

    run_job(job)


def _launch(job: Job, launch: Launch, path: Path) -> None:
    """Ctrl-C reaches torchrun too, which would end its processes before their checkpoint. So it is made deaf to it."""
    job.fault_file.unlink(missing_ok=True)
    meeting = "--standalone" if launch.machines == 1 else f"--nnodes={launch.machines}"
    options = [meeting, f"--nproc-per-node={launch.processes // launch.machines}", "--signals-to-handle=SIGTERM,SIGHUP"]
    command = [sys.executable, "-m", "torch.distributed.run", *options, "-m", "training.trainers.stages", str(path)]
    ended = subprocess.run(command, check=False, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN))
    if ended.returncode and not job.stop_file.exists():
        raise fault_left(job.fault_file)


if __name__ == "__main__":
    try:
        if len(sys.argv[1:]) != 1:
            raise InputError("give one job file: python -m training.run JOB.json")
        sys.exit(run(Path(sys.argv[1])))
    except (InputError, ModelError) as error:
        print(" ".join(str(error).splitlines()), file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
