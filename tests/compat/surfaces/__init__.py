"""All that programs are written against, each as a function that lists its promises."""

from tests.compat.surfaces import api, commands, deployment, python

SURFACES = {
    "api": api.promises,
    "commands": commands.promises,
    "python": python.promises,
    "deployment": deployment.promises,
}
