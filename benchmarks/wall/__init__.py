"""The wall's API and websocket, under load."""
