"""A training run in its folder: updates until told to stop, with checkpoints on the way."""

import contextlib
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from craftlab.core.errors import InputError
from craftlab.core.locks import sole_writer
from craftlab.core.sealed import clear_partials
from craftlab.learning.checkpoints import (
    CHECKPOINTS,
    Checkpoint,
    PolicyName,
    checkpoint_name,
    find_checkpoint,
    read_checkpoint,
)
from craftlab.learning.journal import Journal
from craftlab.learning.metrics import Metrics
from craftlab.learning.trainer import Trainer

CHECKPOINT_SECONDS = 20


def train(trainer: Trainer, run: Path, enough: Callable[[], bool]) -> Iterator[Metrics | Checkpoint]:
    """Yields each update's metrics and each checkpoint. The first and the last thing yielded are checkpoints."""
    with sole_writer(run, f"Another training run is writing to {run}."):
        yield _first_checkpoint(trainer, run)
        with contextlib.closing(Journal(run, trainer.updates, trainer.steps)) as journal:
            finished = enough()
            while not finished:
                due = time.monotonic() + CHECKPOINT_SECONDS
                while not finished and time.monotonic() < due:
                    metrics = trainer.update()
                    journal.note(metrics)
                    yield metrics
                    finished = enough()
                checkpoint = trainer.save(run)
                journal.note_validation(checkpoint.validation, checkpoint.steps)
                yield checkpoint


def _first_checkpoint(trainer: Trainer, run: Path) -> Checkpoint:
    """The one that a resumed run was loaded from, or a new one, so that any run can be resumed from its start."""
    clear_partials(run)
    clear_partials(run / CHECKPOINTS)
    if not any((run / CHECKPOINTS).glob("[0-9]*")):
        return trainer.save(run)
    latest = read_checkpoint(find_checkpoint(run))
    if trainer.parent != PolicyName(name=checkpoint_name(latest.updates), id=latest.id):
        raise InputError(f"{run} has gone on to update {latest.updates}, which this would overwrite. Give a new --out.")
    return latest
