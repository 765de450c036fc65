"""The HTTP API, the websocket and the page."""
