class HubError(Exception):
    """Why the hub cannot do what was asked, in words for the person at the terminal."""
