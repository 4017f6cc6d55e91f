"""From bytes to text, JSON, XML, YAML and numbers. Nothing here knows of boxes."""
