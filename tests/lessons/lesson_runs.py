import bpviz
from bpviz.experiments.experiment import Experiment
from bpviz.lessons.lesson import link_of
from bpviz.lessons.library import built_in

LESSONS = built_in().lessons


def lesson_run(name, variant="", **changes):
    experiment = Experiment(link_of(LESSONS[name], variant) | {key: str(value) for key, value in changes.items()})
    return bpviz.train(experiment.data(), experiment.config, experiment.start)
