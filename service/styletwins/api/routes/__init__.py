"""The handlers, one module a topic."""

from styletwins.api.routes import events, items, lists, operations, tastes, twins, users

TOPICS = {
    "Events": events.routes,
    "Lists": lists.routes,
    "Twins": twins.routes,
    "Tastes": tastes.routes,
    "Items": items.routes,
    "Users": users.routes,
    "Operations": operations.routes,
}
