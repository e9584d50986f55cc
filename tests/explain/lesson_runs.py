import bpviz
from bpviz.experiments.experiment import Experiment
from bpviz.explain.lessons import LESSONS


def lesson_run(name, variant="", **changes):
    experiment = Experiment(LESSONS[name].link_of(variant) | {key: str(value) for key, value in changes.items()})
    return bpviz.train(experiment.data(), experiment.config, experiment.start)
