"""Both sides onto one list of images and one of classes."""
