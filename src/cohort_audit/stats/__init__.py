"""Statistics on plain arrays. Nothing here knows of surveys, models or files."""
