"""Why a run is not learning."""
