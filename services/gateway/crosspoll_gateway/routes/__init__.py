"""The API, a module for each part."""

from crosspoll_gateway.routes import (
    actions,
    answers,
    cards,
    channels,
    deliveries,
    devices,
    events,
    learned,
    model,
    observations,
    operating,
    people,
    sessions,
    settings,
    sources,
    today,
)

ROUTES = (
    cards.routes,
    answers.routes,
    actions.routes,
    deliveries.routes,
    devices.routes,
    channels.routes,
    today.routes,
    sources.routes,
    observations.routes,
    learned.routes,
    model.routes,
    settings.routes,
    sessions.routes,
    people.routes,
    events.routes,
    operating.routes,
)
