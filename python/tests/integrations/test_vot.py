"""Uses the toolkit as a library, since its command asks GitHub for updates."""

import sys

from offline import import_offline
from support import FRAMES, truth, write_images

import_offline("vot")

STACK = """
title: lockon
experiments:
  baseline:
    type: unsupervised
    repetitions: 1
    multiobject: {many}
"""
SHAPES = {
    "rectangle": lambda x, y, w, h: f"{x},{y},{w},{h}",
    "polygon": lambda x, y, w, h: f"{x},{y},{x + w},{y},{x + w},{y + h},{x},{y + h}",
    "mask": lambda x, y, w, h: f"m{x},{y},{w},{h},0,{w * h}",
}


def evaluate(folder, sequences, many):
    """Runs the tracker on {sequence: {file: regions}}, and gives each target's overlaps."""
    from vot.experiment import run_experiment
    from vot.region import calculate_overlaps
    from vot.workspace import Workspace

    for name, files in sequences.items():
        sequence = write_images(folder / "sequences" / name / "color", "{:08}.jpg").parent
        (sequence / "sequence").write_text("channels.color=color/%08d.jpg\nfps=25\n")
        for file, regions in files.items():
            (sequence / file).write_text("\n".join(regions))
    (folder / "sequences/list.txt").write_text("\n".join(sequences))
    (folder / "stack.yaml").write_text(STACK.format(many=many))
    (folder / "config.yaml").write_text("registry:\n- ./trackers.ini\nstack: stack.yaml\n")
    (folder / "trackers.ini").write_text(
        f"[lockon]\nprotocol = trax\ncommand = {sys.executable} -m lockon.vot --threads 1 coast=2\n"
    )
    workspace = Workspace.load(str(folder))
    (tracker,) = workspace.registry.resolve("lockon")
    (experiment,) = workspace.stack
    run_experiment(experiment, tracker, workspace.dataset)
    for sequence in workspace.dataset:
        for target in sequence.objects():
            (found,) = experiment.gather(tracker, sequence, objects=[target])
            yield calculate_overlaps(found.regions(), sequence.object(target), sequence.size)


def rows(shape):
    return [SHAPES[shape](*box) for box in truth().astype(int)]


def test_each_kind_of_region_starts_a_target(tmp_path):
    sequences = {shape: {"groundtruth.txt": rows(shape)} for shape in SHAPES}
    overlaps = list(evaluate(tmp_path, sequences, many=False))
    assert [len(each) for each in overlaps] == [FRAMES] * 3
    assert min(min(each[1:]) for each in overlaps) > 0.6


def test_several_targets_at_once(tmp_path):
    files = {"groundtruth_a.txt": rows("mask"), "groundtruth_b.txt": ["140,8,32,24"] * FRAMES}
    overlaps = list(evaluate(tmp_path, {"pair": files}, many=True))
    assert [min(each[1:]) > 0.6 for each in overlaps] == [True, True]
