"""What every kind of shape declares."""


class Geometry:
    """One kind of shape."""

    plural: str
    similarity_name = "IoU"
    is_plain_box = False
    takes_polygons = False  # a reader that has outlines may give them as its shapes

    def __init__(self, name: str, record_key: str) -> None:
        self.name = name
        self.record_key = record_key
