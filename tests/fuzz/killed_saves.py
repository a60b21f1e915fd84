"""Kills a training process at random moments while it saves, and checks that no finished checkpoint is lost."""

import argparse
import collections
import multiprocessing
import os
import random
import shutil
import tempfile
import time
import timeit

import numpy as np

import graphmill.v1 as tf

FORK = multiprocessing.get_context("fork")
SIZES = (1, 300, 70_000, 600_000)
KEPT = 2
PATIENCE = 120


class Training:
    """Every value equals the step, so a checkpoint that mixes two saves shows."""

    def __init__(self, folder, overwrites):
        self.folder, self.overwrites = folder, overwrites
        self.variables = [tf.Variable(tf.zeros([size])) for size in SIZES]
        self.train = [variable.assign_add(tf.ones_like(variable))[0] for variable in self.variables]
        self.saver = tf.train.Saver(max_to_keep=KEPT)
        self.session = tf.Session()
        self.session.run(tf.variables_initializer(self.variables))
        # The steps of the last save that began and of the last that returned, in memory that children share.
        self.begun, self.finished = FORK.RawValue("q"), FORK.RawValue("q")

    def step_and_save(self):
        step = int(self.session.run(self.train)[0])
        self.begun.value = step
        self.saver.save(self.session, f"{self.folder}/model", None if self.overwrites else step)
        self.finished.value = step

    def resume(self):
        self.saver.restore(self.session, tf.train.latest_checkpoint(self.folder))
        self.saver.recover_last_checkpoints(tf.train.get_checkpoint_state(self.folder).all_model_checkpoint_paths)

    def run_until_killed(self, has_resumed):
        parent = os.getppid()
        self.resume()
        has_resumed.send(True)
        while os.getppid() == parent:
            self.step_and_save()

    def step_in(self, path):
        self.saver.restore(self.session, path)
        values = np.concatenate(self.session.run(self.variables))
        assert values.min() == values.max(), f"{path} mixes steps {values.min()} and {values.max()}"
        assert tf.MetaGraphDef.FromString(tf.gfile.GFile(f"{path}.meta", "rb").read()).HasField("saver_def")
        return int(values[0])

    def check_folder(self):
        """Restoring can finish a killed save, so this looks at a copy and leaves that to the next child."""
        shutil.rmtree("copy", ignore_errors=True)
        shutil.copytree(self.folder, "copy")
        latest = tf.train.latest_checkpoint("copy")
        assert latest is not None, "there is no latest checkpoint"
        assert self.finished.value <= self.step_in(latest) <= self.begun.value, f"{latest} has another step"
        for path in tf.train.get_checkpoint_state("copy").all_model_checkpoint_paths:
            step = self.step_in(path)
            assert step >= self.finished.value if self.overwrites else path.endswith(f"-{step}"), path


def kill_once(training, seconds):
    """Returns whether the kill came inside a save."""
    training.begun.value = training.finished.value = training.step_in(tf.train.latest_checkpoint(training.folder))
    receiver, sender = FORK.Pipe(duplex=False)
    child = FORK.Process(target=training.run_until_killed, args=[sender])
    child.start()
    sender.close()
    try:
        assert receiver.poll(PATIENCE), "the child hangs"
        receiver.recv()
        time.sleep(seconds)
    finally:
        child.kill()
        child.join()
    assert child.exitcode == -9, "the child failed by itself"
    training.check_folder()
    return training.begun.value > training.finished.value


def kill_saves(title, overwrites, kills, dice):
    tf.reset_default_graph()
    training = Training("overwritten" if overwrites else "numbered", overwrites)
    seconds_per_save = min(timeit.repeat(training.step_and_save, number=1, repeat=5))
    counts = collections.Counter()
    while counts["inside"] < kills:
        is_inside = kill_once(training, dice.uniform(0, 4 * seconds_per_save))
        counts["inside" if is_inside else "between"] += 1
        counts["swapping"] += "graphmill_saving" in tf.train.latest_checkpoint(training.folder)
    training.resume()
    training.step_and_save()
    litter = [name for name in os.listdir(training.folder) if not name.startswith(("model", "checkpoint"))]
    assert not litter, f"a later save has left {litter}"
    print(
        f"{title}: {counts['inside']} kills inside a save and {counts['between']} between saves lost nothing. "
        f"After {counts['swapping']}, the latest checkpoint was a staged copy."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200, help="how many must come inside a save")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    dice = random.Random(options.seed)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)  # The state file then holds relative paths, which a copy of the folder follows.
        kill_saves(f"Numbered steps, keeping {KEPT}", False, options.kills // 2, dice)
        kill_saves("One prefix, overwritten", True, options.kills // 2, dice)


if __name__ == "__main__":
    main()
