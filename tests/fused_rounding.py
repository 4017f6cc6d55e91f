"""Triangles whose pixels depend on whether multiply-adds are fused, as they are in pycocotools' wheel for Arm."""

from pycocotools import mask

SIDE = 100
# Each with its area by pycocotools on x86-64. Its wheel for Arm Linux is off by 1 to 3 pixels on each.
TRIANGLES = {
    (23, 34, 92, 0, 8, 30): 390,
    (70, 9, 22, 49, 54, 94): 1715,
    (31, 3, 98, 3, 2, 43): 1343,
    (22, 88, 92, 4, 85, 9): 126,
    (49, 92, 73, 7, 1, 67): 2336,
    (23, 7, 2, 73, 17, 19): 69,
}


def pycocotools_fuses():
    masks = mask.frPyObjects([list(triangle) for triangle in TRIANGLES], SIDE, SIDE)
    return mask.area(masks).tolist() != list(TRIANGLES.values())
