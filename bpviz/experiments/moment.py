"""The moment: the URL parameters that say what the player shows of an experiment, such as the epoch or the zoom."""

_NUMBER = r"-?[0-9]{1,22}(\.[0-9]{1,22})?(e[+-]?[0-9]{1,3})?"
_PEN_POINT = r"-?[0-9]{1,4},-?[0-9]{1,4}"
_DRAWN_DIGIT = rf"d{_PEN_POINT}([,;]{_PEN_POINT}){{0,399}}"

# Each URL parameter's default, and the regular expression that its text must match.
MOMENT = {
    "epoch": ("0", r"[0-9]{1,7}"),
    "stop": ("", r"[0-9]{0,7}"),  # the epoch that the viewer stopped the training at
    "earlier_stops": ("", r"[0-9,]{0,160}"),  # the same for each run that the setting `moved` continued from
    "row": ("0", rf"[0-9]{{1,7}}|all|drawing|{_DRAWN_DIGIT}"),  # "drawing" is whatever is on this tab's pad
    # Weights that are dragged but not trained on: their epoch, then each one's index and its value.
    "dragged": ("", rf"([0-9]{{1,7}}(,[0-9]{{1,6}},{_NUMBER}){{1,299}})?"),
    "slider": ("", rf"({_NUMBER})?"),  # the value of the one thing that a lesson lets the reader drag
    "log": ("", r"(on|off)?"),  # the cost's scale; empty chooses the one that suits the run
    "matrix": ("training", r"training|held"),  # the rows that the confusion matrix counts
    "select": ("", r"([ue][0-9]{1,5})?"),
    "view": ("network", r"network|layers|space"),  # of Train's large panel
    "layer": ("", r"([1-9][0-9]?)?"),  # the hidden layer whose space is shown; empty is the last
    "layer_chart": ("gradients", r"[a-z_]{1,40}"),  # the one that is open in the Layers view
    "edges": ("weights", r"weights|changes"),
    "numbers": ("off", r"on|off"),  # whether Train writes out every weight and bias
    # The update, the row of its batch, and the calculation. For -1, Step chooses one that has something to show.
    "at": ("0.0.-1", r"[0-9]{1,6}\.[0-9]{1,6}\.([0-9]{1,6}|-1)"),
    "digits": ("4", r"[1-9]|1[0-2]"),
    "results": ("filled", r"filled|blank"),
    "part": ("gradient", r"gradient|code|hand"),  # of the Check page
    "work": ("practice", r"practice|own"),  # what is worked by hand: a sheet, or an update of the experiment
    "sheet": ("1", r"(?s).{0,400}"),
    "size": ("2-2-1", r".{0,40}"),
    "secant": ("1", _NUMBER),  # the ε of Check's secant
    "chart": ("cost", r"[a-z_]{1,40}"),  # the one that is open under Train's result
    "inspect": ("", r"(cost|history)?"),  # the inspector's tab; empty is the cost for an edge, and else the history
    # Each zoomed chart's name, then the ends of its x axis and of its y axis, or the position of its 3D camera.
    "zoom": ("", rf"([a-z_]{{1,40}}(:{_NUMBER}){{2,4}},?){{0,20}}"),
    "hidden_lines": ("", r"([a-z_]{1,40}:[0-9]{1,3},?){0,100}"),  # a chart's name and a trace's index
    "enlarged": ("", r"[a-z_]{0,40}"),  # the chart that fills the window
    "panel": ("", r"(findings)?"),
    "tabs": ("", r"[a-z.]{0,30}"),  # the open tabs, by the names that the view gives them
    "vs": ("", r"[\w.:,|+-]{0,1200}"),  # the compared runs, as `forks.read_changes` takes them
    "fork": ("0", r"[0-9]{1,7}"),
    "since": ("", r"[0-9]{0,7}"),  # epochs since the fork; empty for the end
    "axis": ("epochs", r"epochs|updates|seconds"),
    "costs": ("training", r"training|held|gradients"),  # Compare plots the cost of these rows, or the gradients
    "surface": ("off", r"on|off"),  # whether the slice is 3D
    "slice": ("", r"([0-9]{1,4}\.[0-9]{1,4})?"),
}
START = {name: default for name, (default, _) in MOMENT.items()}
